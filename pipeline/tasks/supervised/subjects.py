"""Which subject a job is about."""

from socialgnn.graph.build import Graph
from socialgnn.job import Job
from socialgnn.tasks.supervised.edges import Edges
from socialgnn.tasks.supervised.graphs import Graphs
from socialgnn.tasks.supervised.nodes import Nodes
from socialgnn.tasks.supervised.subject import Subject

_SUBJECTS = {"edge_classification": Edges, "graph_classification": Graphs}


def subject_of(job: Job, graph: Graph) -> Subject:
    return _SUBJECTS.get(job.task.kind, Nodes)(job, graph)
