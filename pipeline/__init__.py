"""Graph neural networks on a social network in Neo4j.

import socialgnn

outcome = socialgnn.run("friends.toml")
"""

from socialgnn.address import Address
from socialgnn.api import forget, history, live_predictions, load, query, rollback, run, score
from socialgnn.errors import DatabaseError, InputError, SocialGnnError
from socialgnn.job import (
    Gate,
    Job,
    LinkPrediction,
    Model,
    NodeClassification,
    Nodes,
    Relationships,
    Write,
)
from socialgnn.job_file import read_job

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
    "Write",
    "forget",
    "history",
    "live_predictions",
    "load",
    "query",
    "read_job",
    "rollback",
    "run",
    "score",
]
