"""How much memory a job will take, and refusing one that cannot fit."""

from socialgnn.database.connection import Database
from socialgnn.database.schema import counts
from socialgnn.errors import InputError
from socialgnn.job import Job
from socialgnn.models.footprint import GIGABYTE, machine_bytes, needs_sampling, state_bytes
from socialgnn.settings import LinkPrediction, NodeTask

MAX_RELATIONSHIPS = 1_000_000_000
"""Arcs are numbered in 32 bits, and a relationship can make two."""

# docs/benchmarks.md sets the estimate beside the peak resident memory of runs.
_LIBRARIES = 1.0 * GIGABYTE
_RANKER_LISTS = 0.3 * GIGABYTE
_PER_RELATIONSHIP, _PER_DESCRIBED_RELATIONSHIP = 200, 350
_PER_SUGGESTION = 60
_COPIES_OF_INPUTS = 10
_PER_EIGENVECTOR = 40
# These hold states for each arc, where the others hold them only for each node.
_STATES_ON_ARCS = {"recurrent": 3, "lstm": 7}


def estimate(job: Job, nodes: int, relationships: int, inputs: int = 0) -> float:
    """Gigabytes at the peak. `inputs` counts the numbers in features and in classes' beliefs."""
    model, links = job.model, isinstance(job.task, LinkPrediction)
    width = model.width or max(model.embedding_size, 128 if model.effort == "best" else 64)
    layers = model.layers or 2
    sampled = model.fanout or needs_sampling(nodes, width, layers)
    sampled = sampled and model.can_sample and isinstance(job.task, NodeTask | LinkPrediction)
    per_node = state_bytes(1, width, layers, bool(sampled))
    per_node += _PER_SUGGESTION * job.task.top_k if isinstance(job.task, LinkPrediction) else 0
    per_node += _PER_EIGENVECTOR * ((model.eigenvectors or 0) + (model.positions or 0))
    on_arcs = _STATES_ON_ARCS.get(model.aggregator or model.kind or "", 0) * layers
    described = any(each.properties for each in job.relationships)
    per_relationship = _PER_DESCRIBED_RELATIONSHIP if described else _PER_RELATIONSHIP
    per_relationship += 2 * 4 * width * on_arcs
    graph = nodes * per_node + relationships * per_relationship + 4 * _COPIES_OF_INPUTS * inputs
    return (_LIBRARIES + _RANKER_LISTS * links + graph) / GIGABYTE


def limit() -> float:
    return machine_bytes() / GIGABYTE


def require(job: Job, nodes: int, relationships: int, inputs: int = 0) -> float:
    """The estimate, if it fits."""
    if relationships > MAX_RELATIONSHIPS:
        raise InputError(
            f"{relationships:,} relationships are more than the {MAX_RELATIONSHIPS:,} that a job "
            "can read. Read less, with `where` or [subgraph]."
        )
    if (needed := estimate(job, nodes, relationships, inputs)) > limit():
        raise InputError(
            f"{nodes:,} nodes and {relationships:,} relationships need about {needed:.1f} GB, and "
            f"this machine has {limit():.1f}. Read less, with `where` or [subgraph]; lower "
            "embedding_size, layers or top_k; or use a larger machine."
        )
    return needed


def require_before_reading(database: Database, job: Job) -> None:
    """From Neo4j's statistics, which tell the size of a job that reads all of its labels."""
    if job.subgraph.seeds or any(each.where or each.query for each in job.nodes):
        return
    nodes: dict[str, int] = {}
    relationships = 0
    for (source, kind, target), each in job.triples.items():
        near, far = (counts(database, label, kind) for label in (source, target))
        nodes |= {source: near.nodes, target: far.nodes}
        if not (each.where or each.query or (each.time and job.subgraph.windowed)):
            relationships += max(min(near.outgoing, far.incoming), min(near.incoming, far.outgoing))
    require(job, sum(nodes.values()), relationships)
