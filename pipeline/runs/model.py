"""A run's model: what its task fitted, and what keeps its results comparable with others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from socialgnn.errors import InputError
from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.predictions import Predictions
from socialgnn.runs.drift import Rotation
from socialgnn.runs.durable import Arrays
from socialgnn.runs.record import RunRecord
from socialgnn.runs.store import ModelFile, Store
from socialgnn.tasks.task import Fitted, task_of

_WEIGHT, _MEAN, _ROTATION = "weight.", "mean.", "rotation"
_FOR_PREDICTING = {"top_k", "threshold", "max_suggested", "source_where", "target_where", "exclude"}


@dataclass(frozen=True)
class TrainedModel:
    fitted: Fitted
    rotation: Rotation
    feature_means: dict[str, NDArray[np.float64]]

    @classmethod
    def load(cls, store: Store, record: RunRecord) -> Self:
        about, arrays = store.model(record.id)

        def under(prefix: str) -> Arrays:
            names = [name for name in arrays if name.startswith(prefix)]
            return {name.removeprefix(prefix): arrays[name] for name in names}

        weights = {name: torch.from_numpy(array) for name, array in under(_WEIGHT).items()}
        fitted = Fitted(
            about.encodings, about.details, weights, record.evaluation, about.diagnostics
        )
        return cls(fitted, arrays[_ROTATION], under(_MEAN))

    def save(self, store: Store, record: RunRecord) -> None:
        arrays: Arrays = {_ROTATION: self.rotation}
        arrays |= {_WEIGHT + name: each.numpy() for name, each in self.fitted.weights.items()}
        arrays |= {_MEAN + name: each for name, each in self.feature_means.items()}
        about = ModelFile(
            encodings=self.fitted.encodings,
            details=self.fitted.details,
            diagnostics=self.fitted.diagnostics,
        )
        store.save_run(record, about, arrays)

    def predict(self, job: Job, graph: Graph) -> Predictions:
        return self.aligned(task_of(job).predict(job, graph, self.fitted))

    def aligned(self, predictions: Predictions) -> Predictions:
        return predictions.rotated(self.rotation)


def for_scoring(job: Job, trained: Job) -> Job:
    """`job` with the model of `trained`, if that can read what `job` reads."""

    choosing = {"where", "query"}

    def inputs(each: Job) -> dict[str, object]:
        return {
            "[[nodes]]": [nodes.model_dump(exclude=choosing) for nodes in each.nodes],
            "[[relationships]]": [one.model_dump(exclude=choosing) for one in each.relationships],
            "[task]": each.task.model_dump(exclude=_FOR_PREDICTING),
        }

    for table, settings in inputs(job).items():
        if settings != inputs(trained)[table]:
            raise InputError(
                f"{table} has changed since the live model was trained, so that model cannot "
                "score it. Train a new one with `socialgnn run`."
            )
    return job.model_copy(
        update={"model": trained.model.model_copy(update={"device": job.model.device})}
    )
