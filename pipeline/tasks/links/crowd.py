"""The denominator of the sampled softmax, which would otherwise be half of a step's cost."""

from typing import Any

import torch
from torch import Tensor

# So that their scores stay in the cache.
_QUERIES_AT_ONCE = 256


def log_total(queries: Tensor, crowd: Tensor, appeal: Tensor) -> Tensor:
    """For each query, the log of the sum over the crowd of exp(query . member + appeal)."""
    if queries.is_cuda:
        return torch.addmm(appeal, queries, crowd.T).logsumexp(dim=1)
    totals: Tensor = _LogTotal.apply(queries, crowd, appeal)
    return totals


class _LogTotal(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, queries: Tensor, crowd: Tensor, appeal: Tensor) -> Tensor:
        totals, context.shares = [], []
        for some in queries.split(_QUERIES_AT_ONCE):
            scores = torch.addmm(appeal, some, crowd.T)
            context.shares.append(shares := scores.softmax(dim=1))
            totals.append(scores.amax(dim=1) - shares.amax(dim=1).log())
        context.save_for_backward(queries, crowd)
        return torch.cat(totals)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        queries, crowd = context.saved_tensors
        by_query, by_member, by_appeal = [], torch.zeros_like(crowd), crowd.new_zeros(len(crowd))
        for shares, some, weights in zip(
            context.shares,
            (queries * gradient[:, None]).split(_QUERIES_AT_ONCE),
            gradient.split(_QUERIES_AT_ONCE),
            strict=True,
        ):
            by_query.append(shares @ crowd)
            by_member.addmm_(shares.T, some)
            by_appeal.addmv_(shares.T, weights)
        return torch.cat(by_query) * gradient[:, None], by_member, by_appeal
