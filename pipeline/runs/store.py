"""A job's folder: its runs with their models, and the results that they gave."""

import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json
from safetensors import SafetensorError
from safetensors.numpy import load_file

from socialgnn.diagnostics import Diagnostics
from socialgnn.errors import InputError, check_format, writing
from socialgnn.evaluation import Estimate
from socialgnn.folders import home
from socialgnn.graph.encodings import Encoding
from socialgnn.job import Job
from socialgnn.predictions import RELATIONSHIPS, Predictions, RankedLists, Reasons
from socialgnn.runs.durable import Arrays, Files, replace_file, write_folder
from socialgnn.runs.record import FORMAT, Reading, RunRecord

RUNS_KEPT = 5
RESULTS_KEPT = 3
REPORTS_KEPT = 30
_ABANDONED_SECONDS = 24 * 3600

R = TypeVar("R", bound=BaseModel)


class MissingFilesError(InputError):
    """A folder that Neo4j names is gone or damaged."""


class ModelFile(BaseModel):
    """All of a model that is not an array."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    encodings: dict[str, dict[str, Encoding]]
    details: dict[str, Any]
    diagnostics: Diagnostics


class ResultsFile(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    id: str
    run: str
    reading: Reading
    agreement: Estimate | None
    signals: tuple[str, ...] = ()
    """The names of the suggestions' reasons."""


@dataclass(frozen=True)
class Results:
    """Predictions for the graph of `reading`, by the model of `run`."""

    id: str
    run: str
    reading: Reading
    predictions: Predictions


class Store:
    """A folder appears whole or not at all, and is on the disk before Neo4j names it."""

    def __init__(self, database_id: str, job: str) -> None:
        self.path = home() / "jobs" / database_id[:16].lower() / job
        self._runs, self._results = self.path / "runs", self.path / "results"
        self._reports = self.path / "reports"

    def report(self, results: str) -> str:
        """The path of the report on these results, or nothing if they have none."""
        path = self._reports / results / "report.html"
        return str(path) if path.exists() else ""

    def save_report(self, results: str, page: str) -> None:
        write_folder(self._reports / results, {"report.html": page.encode()})

    def save_run(self, record: RunRecord, model: ModelFile, arrays: Arrays) -> None:
        files: Files = {
            "run.json": _json(record),
            "model.json": model.model_dump_json().encode(),
            "weights.safetensors": arrays,
        }
        write_folder(self._runs / record.id, files)

    def update_run(self, record: RunRecord) -> None:
        replace_file(self._runs / record.id / "run.json", _json(record))

    def run(self, run: str) -> RunRecord:
        with _reading(self._runs / run) as folder:
            return _parse(folder / "run.json", RunRecord)

    def model(self, run: str) -> tuple[ModelFile, Arrays]:
        with _reading(self._runs / run) as folder:
            arrays = load_file(folder / "weights.safetensors")
            return _parse(folder / "model.json", ModelFile), arrays

    def save_results(self, results: Results) -> None:
        lists = results.predictions.lists
        about = ResultsFile(
            id=results.id,
            run=results.run,
            reading=results.reading,
            agreement=results.predictions.judged.agreement,
            signals=lists.reasons.signals if lists and lists.reasons else (),
        )
        files: Files = {"results.json": _json(about)}
        job = results.reading.job
        parts = results.predictions.parts(job.label)
        # By the label's place, as its name may be no file's.
        for at, name in enumerate(_part_names(job)):
            files |= _files_of(parts[name], at)
        write_folder(self._results / results.id, files)

    def saved_results(self) -> list[str]:
        return [each.name for each in self._results.glob("*") if not each.suffix]

    def results(self, name: str) -> Results:
        with _reading(self._results / name) as folder:
            about = _parse(folder / "results.json", ResultsFile)
            job = about.reading.job
            parts = {
                name: _predictions(folder, at, about) for at, name in enumerate(_part_names(job))
            }
        first, relationships = parts.pop(job.label), parts.pop(RELATIONSHIPS, None)
        predictions = replace(first, others=parts, relationships=relationships)
        return Results(about.id, about.run, about.reading, predictions)

    def prune(self, in_use: Callable[[], Collection[str | None]]) -> None:
        """Delete all but the newest few folders and those that `in_use` names.

        It is asked after the listing, so that a process that was paused deletes nothing that has
        gone live meanwhile.
        """
        with suppress(FileNotFoundError):
            old = []
            for parent, kept in (
                (self._runs, RUNS_KEPT),
                (self._results, RESULTS_KEPT),
                (self._reports, REPORTS_KEPT),
            ):
                saved = {each: each.stat().st_mtime for each in parent.glob("*")}
                whole = sorted((each for each in saved if not each.suffix), key=saved.__getitem__)
                old += whole[:-kept]
                abandoned = time.time() - _ABANDONED_SECONDS
                old += [each for each in saved if each.suffix and saved[each] < abandoned]
            named = in_use()
            for folder in old:
                if folder.name not in named:
                    shutil.rmtree(folder, ignore_errors=True)

    def delete(self) -> None:
        with writing(self.path), suppress(FileNotFoundError):
            shutil.rmtree(self.path)


def _part_names(job: Job) -> list[str]:
    return [*job.keyed, *[RELATIONSHIPS] * bool(job.classified)]


def _files_of(predictions: Predictions, place: int) -> Files:
    files: Files = {f"{place}.parquet": predictions.values.reset_index(names="key").to_parquet()}
    arrays: Arrays = {"embeddings": predictions.embeddings, "known": predictions.known}
    if lists := predictions.lists:
        arrays |= {"targets": lists.targets, "scores": lists.scores}
        files["targets.parquet"] = pd.DataFrame({"key": lists.keys}).to_parquet()
        if why := lists.reasons:
            arrays |= {"mutual": why.mutual, "via": why.via, "signal": why.signal}
    if predictions.ends is not None:
        files[f"{place}.ends.parquet"] = predictions.ends.to_parquet()
    return files | {f"{place}.safetensors": arrays}


def _predictions(folder: Path, place: int, about: ResultsFile) -> Predictions:
    values = pd.read_parquet(folder / f"{place}.parquet").set_index("key")
    arrays, lists, ends = load_file(folder / f"{place}.safetensors"), None, None
    if "targets" in arrays:
        keys = pd.Index(pd.read_parquet(folder / "targets.parquet")["key"])
        why = None
        if about.signals:
            why = Reasons(arrays["mutual"], arrays["via"], arrays["signal"], about.signals)
        lists = RankedLists(arrays["targets"], arrays["scores"], keys, why)
    if _part_names(about.reading.job)[place] == RELATIONSHIPS:
        ends = pd.read_parquet(folder / f"{place}.ends.parquet")
    agreement = about.agreement if "prediction" in values else None
    return Predictions(
        values, arrays["embeddings"], lists, arrays["known"], agreement=agreement, ends=ends
    )


def _json(record: BaseModel) -> bytes:
    return record.model_dump_json(indent=1).encode()


def _parse(path: Path, kind: type[R]) -> R:
    content = from_json(path.read_bytes())
    check_format(str(path), content["format"], FORMAT)
    return kind.model_validate(content)


@contextmanager
def _reading(folder: Path) -> Iterator[Path]:
    try:
        yield folder
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise MissingFilesError(
            f"The folder {folder} is gone or damaged. Restore it, check SOCIALGNN_HOME, or train "
            "again with `socialgnn run`."
        ) from error
