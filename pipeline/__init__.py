"""Graph neural networks on a social network in Neo4j.

import socialgnn

outcome = socialgnn.run("friends.toml")
"""

from socialgnn.address import Address
from socialgnn.api import (
    check,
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
)
from socialgnn.errors import DatabaseError, InputError, SocialGnnError
from socialgnn.job import Job
from socialgnn.job_file import read_job
from socialgnn.settings import (
    Gate,
    LinkPrediction,
    Model,
    NodeClassification,
    Nodes,
    Relationships,
    Subgraph,
    Write,
)

__all__ = [
    "Address",
    "DatabaseError",
    "Gate",
    "InputError",
    "Job",
    "LinkPrediction",
    "Model",
    "NodeClassification",
    "Nodes",
    "Relationships",
    "SocialGnnError",
    "Subgraph",
    "Write",
    "check",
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
]
