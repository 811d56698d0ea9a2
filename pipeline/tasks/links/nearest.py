"""Finding the nodes that the graph network scores highest, without trying every pair."""

import faiss
import numpy as np
from numpy.typing import NDArray

from socialgnn.graph.links import Rows

EXACT_UP_TO = 4000
_CELLS_SEARCHED = 8


class Nearest:
    """Searches by `query . embedding + appeal`: exactly on a small graph, else in a few cells."""

    def __init__(self, embeddings: NDArray[np.float32], appeal: NDArray[np.float32]) -> None:
        items = np.column_stack([embeddings, appeal])
        nodes, width = items.shape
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
        self._index.add(items)

    def __call__(self, queries: NDArray[np.float32], count: int) -> Rows:
        """[queries, count], best first, with -1 where there are too few."""
        found: Rows = self._index.search(
            np.pad(queries, [(0, 0), (0, 1)], constant_values=1), count
        )[1]
        return found
