"""Finding the nodes that the graph network scores highest, without trying every pair."""

from collections.abc import Callable

import faiss
import numpy as np
import torch
from numpy.typing import NDArray

from socialgnn.graph.links import Rows

EXACT_UP_TO = 4000
_CELLS_SEARCHED = 8
_SCORES_AT_ONCE = 2**28
_ADDED_AT_ONCE = 2**16

Vectors = NDArray[np.float32]


def nearest_on(
    device: torch.device, embeddings: Vectors, appeal: Vectors
) -> Callable[[Vectors, int], Rows]:
    """A GPU tries every pair sooner than a processor searches a few cells."""
    if device.type == "cpu":
        return Nearest(embeddings, appeal)
    items, bonus = (torch.as_tensor(each, device=device) for each in (embeddings, appeal))

    def nearest(queries: Vectors, count: int) -> Rows:
        chunks = torch.as_tensor(queries, device=device).split(_SCORES_AT_ONCE // len(items) + 1)
        found = [
            torch.addmm(bonus, x, items.T).topk(min(count, len(items))).indices for x in chunks
        ]
        return torch.cat(found).numpy(force=True)

    return nearest


class Nearest:
    """Searches by `query . embedding + appeal`: exactly on a small graph, else in a few cells."""

    def __init__(self, embeddings: Vectors, appeal: Vectors) -> None:
        nodes, width = len(embeddings), embeddings.shape[1] + 1
        self._index: faiss.Index = faiss.IndexFlatIP(width)
        if nodes > EXACT_UP_TO:
            # Cells go by direction alone, or the popular nodes' cells would draw every query.
            cells = faiss.Kmeans(
                width - 1, int(nodes**0.5), niter=5, spherical=True, max_points_per_centroid=64
            )
            cells.train(embeddings)
            self._index.add(np.pad(np.asarray(cells.centroids), [(0, 0), (0, 1)]))
            divided = faiss.IndexIVFFlat(self._index, width, cells.k, faiss.METRIC_INNER_PRODUCT)
            divided.nprobe = _CELLS_SEARCHED
            self._index = divided
        for start in range(0, nodes, _ADDED_AT_ONCE):
            rows = slice(start, start + _ADDED_AT_ONCE)
            self._index.add(np.column_stack([embeddings[rows], appeal[rows]]))

    def __call__(self, queries: Vectors, count: int) -> Rows:
        """[queries, count], best first, with -1 where there are too few."""
        found: Rows = self._index.search(
            np.pad(queries, [(0, 0), (0, 1)], constant_values=1), count
        )[1]
        return found
