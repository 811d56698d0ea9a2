"""Graph neural networks on a social network in Neo4j.

import socialgnn

outcome = socialgnn.run("friends.toml")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from socialgnn.address import Address
from socialgnn.api import (
    check,
    explain,
    export,
    forget,
    history,
    init,
    live_predictions,
    load,
    query,
    rollback,
    run,
    score,
    signals,
)
from socialgnn.errors import DatabaseError, InputError, SocialGnnError
from socialgnn.job import Job
from socialgnn.job_file import read_job
from socialgnn.settings import (
    EdgeClassification,
    Embedding,
    Gate,
    GraphClassification,
    LinkPrediction,
    Model,
    NodeClassification,
    NodeRegression,
    Nodes,
    Relationships,
    Subgraph,
    Tune,
    Write,
)

# Huge pages for large tensors, without which a step spends a third of its time on page faults.
# torch reads this once, so it has to be set before any module here imports it.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

if TYPE_CHECKING:
    from socialgnn.graph.signals import GraphSignals


def __getattr__(name: str) -> object:
    """GraphSignals is imported when it is asked for, as it brings torch."""
    if name != "GraphSignals":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("socialgnn.graph.signals").GraphSignals


__all__ = [
    "Address",
    "DatabaseError",
    "EdgeClassification",
    "Embedding",
    "Gate",
    "GraphClassification",
    "GraphSignals",
    "InputError",
    "Job",
    "LinkPrediction",
    "Model",
    "NodeClassification",
    "NodeRegression",
    "Nodes",
    "Relationships",
    "SocialGnnError",
    "Subgraph",
    "Tune",
    "Write",
    "check",
    "explain",
    "export",
    "forget",
    "history",
    "init",
    "live_predictions",
    "load",
    "query",
    "read_job",
    "rollback",
    "run",
    "score",
    "signals",
]
