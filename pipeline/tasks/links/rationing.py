"""Sharing out the nodes that may be in only so many lists."""

import numpy as np
from numba import njit

from socialgnn.tasks.links.terrain import Array


def rationed(targets: Array, scores: Array, top_k: int, most: int) -> Array:
    """The [sources, top_k] that are left of longer lists when no target is in more than `most`.

    The likeliest suggestion of all goes first, and a tie goes to the earlier source.
    """
    order = np.argsort(-scores, axis=None, kind="stable")
    granted: Array = _grant(targets, order, top_k, most)
    return granted


@njit(nogil=True, cache=True)
def _grant(targets: Array, order: Array, top_k: int, most: int) -> Array:
    granted = np.full((len(targets), top_k), -1)
    lengths, uses = np.zeros(len(targets), np.int64), np.zeros(targets.max() + 1, np.int64)
    for entry in order:
        source, place = divmod(entry, targets.shape[1])
        target = targets[source, place]
        if target >= 0 and lengths[source] < top_k and uses[target] < most:
            granted[source, lengths[source]] = target
            lengths[source] += 1
            uses[target] += 1
    return granted
