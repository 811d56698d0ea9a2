"""Which kind of evidence did the most for each suggestion, in words that a user knows."""

import torch
from torch import Tensor

from socialgnn.tasks.links.candidates import BASELINES, Candidates
from socialgnn.tasks.links.measures import CIRCLE, GRADED, NETWORK, PATHS, PROFILE
from socialgnn.tasks.links.scoring import Predictor

# How the names of its signals start. The first is the witness: a reason is given only where
# that one is high.
_EVIDENCE = {
    "mutual_connections": (*PATHS[:3], "jaccard", *GRADED[:-1]),
    "follows_you": ("follows_back",),
    "wider_circle": (PATHS[3], *CIRCLE),
    "similar_profile": PROFILE,
    "other_relationships": ("detour",),
    "recently_active": ("recent_activity", "instant", "lasting", "steady", "idle", "new"),
    "popular": ("popularity", "gnn_appeal"),
    "network_match": NETWORK,
}
REASONS = tuple(_EVIDENCE)


def strongest(predictor: Predictor, candidates: Candidates, places: Tensor) -> Tensor:
    """For [sources, k] places among the candidates, with -1 for none: each one's place in REASONS.

    It is the evidence without which the score falls furthest, were the target no better in it
    than the source's average candidate.
    """
    names, lengths = candidates.names, candidates.present.sum(dim=1)
    sources, ranks = (places >= 0).nonzero(as_tuple=True)
    signals = candidates.signals[(lengths.cumsum(0) - lengths)[sources] + places[sources, ranks]]
    sums = torch.segment_reduce(candidates.signals, "sum", lengths=lengths)
    usual = (sums / lengths.clamp(min=1)[:, None])[sources]
    high = (signals > 0) & (signals >= usual - 1e-4)
    # Where nothing stands out, the network chose, or else a baseline's tie went to popularity.
    default = "popular" if predictor.name in BASELINES else "network_match"
    reasons = torch.full((len(signals),), REASONS.index(default), dtype=torch.uint8)
    lowest = predictor.of_signals(names, signals) - 1e-6
    for reason, evidence in enumerate(_EVIDENCE.values()):
        columns = torch.tensor([name.startswith(evidence) for name in names])
        witnesses = torch.tensor([name.startswith(evidence[0]) for name in names])
        (rows,) = high[:, witnesses].any(dim=1).nonzero(as_tuple=True)
        without = predictor.of_signals(names, torch.where(columns, usual[rows], signals[rows]))
        further = without < lowest[rows]
        reasons[rows[further]], lowest[rows[further]] = reason, without[further]
    return torch.zeros_like(places, dtype=torch.uint8).index_put_((sources, ranks), reasons)
