"""Arrays that are kept on the disk, so that results need not fit in memory."""

import tempfile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from socialgnn.errors import writing
from socialgnn.folders import home

_ROWS_AT_ONCE = 4096


def on_disk(shape: tuple[int, ...], fill: int, kind: DTypeLike) -> NDArray[Any]:
    """Like `np.full`. The file has no name, and goes when the array does."""
    with writing(home()), tempfile.TemporaryFile(dir=home()) as file:
        # Written out, as a full disk would otherwise be met by a signal that ends the process.
        for start in range(0, shape[0], _ROWS_AT_ONCE):
            file.write(np.full((min(_ROWS_AT_ONCE, shape[0] - start), *shape[1:]), fill, kind).data)
        file.flush()
        return np.asarray(np.memmap(file, np.dtype(kind), "r+", shape=shape))
