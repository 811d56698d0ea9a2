"""Reading a job file, and saying in one line what is wrong with it."""

import json
import tomllib
from os import PathLike
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from socialgnn.errors import InputError, suggest
from socialgnn.job import Job
from socialgnn.settings import (
    TASKS,
    Gate,
    Model,
    Nodes,
    Relationships,
    Settings,
    Subgraph,
    Tune,
    Write,
)

MAX_BYTES = 1_000_000

_TABLES: dict[str, type[Settings]] = {
    "nodes": Nodes,
    "relationships": Relationships,
    "subgraph": Subgraph,
    "model": Model,
    "tune": Tune,
    "write": Write,
    "gate": Gate,
    **TASKS,
}


def read_job(path: str | PathLike[str]) -> Job:
    """The job that a TOML file describes."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"{path}: a job file holds at most 1 MB. Is this the right file?")
        return Job.model_validate(tomllib.loads(text), strict=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a job file.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: this is not valid TOML. Correct it: {error}.") from error
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and of a union's branches the one that got
        # furthest is the one that was meant.
        first = max(
            error.errors(),
            key=lambda each: (
                each["type"] == "extra_forbidden",
                each["type"] == "value_error",
                len(each["loc"]),
            ),
        )
        raise InputError(f"{path}: {_explain(first)}") from error


def _explain(error: ErrorDetails) -> str:
    steps = [step for step in error["loc"] if isinstance(step, str)]
    # Pydantic also lists the branch of each union that it tried.
    in_task = steps[:1] == ["task"] and len(steps) > 1
    table = steps[1] if in_task else steps[0] if len(steps) > 1 else ""
    setting = ".".join([steps[0], *steps[2:3]] if in_task else steps[:2])
    given = json.dumps(error["input"], ensure_ascii=False, default=str)[:80]
    match error["type"]:
        case "extra_forbidden":
            return f"{setting} is not a setting. {_where_it_belongs(steps[-1], table)}"
        case "missing":
            return f"{setting} is missing. Add it."
        case "union_tag_not_found":
            return f"task.kind is missing. {suggest('', TASKS)}"
        case "union_tag_invalid":
            kind = str(error["ctx"]["tag"])
            return f'task.kind "{kind}" is unknown. {suggest(kind, TASKS)}'
        case "value_error":
            return f"{setting}: {error['ctx']['error']}" if setting else str(error["ctx"]["error"])
        case "list_type" if setting in ("nodes", "relationships"):
            return f"write the table [{setting}] with double brackets: [[{setting}]]."
        case "too_long" if setting in ("nodes", "relationships"):
            return (
                f"a job has at most {error['ctx']['max_length']} [[{setting}]] tables. Remove some."
            )
        case _ if table == "parameters":
            return (
                f"{setting} must be a number, a boolean, a string or a list of them. Write a date "
                "as a string, and use date($name)."
            )
    return f"{setting} is {given}. {error['msg'].replace('Input', 'It')}."


def _where_it_belongs(key: str, table: str) -> str:
    if table and key in Job.model_fields:
        return "Move it to the top of the file, above the first table."
    owners = [name for name, settings in _TABLES.items() if key in settings.model_fields]
    if owners and set(owners) <= TASKS.keys():
        kinds = " or ".join(f'"{each}"' for each in owners)
        return f"It belongs in a [task] of kind {kinds}."
    if len(owners) == 1:
        return f"It belongs in [{owners[0]}]."
    return suggest(key, _TABLES.get(table, Job).model_fields)
