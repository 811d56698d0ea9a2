"""Randomness that follows the keys, so that it survives reordering and new rows."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def mix(hashes: Hashes, salt: Hashes | int) -> Hashes:
    """New hashes from old ones and a salt. `mix(a, b)` differs from `mix(b, a)`."""
    salted = hashes * _GOLDEN + np.asarray(salt, dtype=np.uint64) + np.uint64(1)
    return pd.util.hash_array(salted.ravel()).reshape(salted.shape)


def key_hashes(keys: pd.Index) -> Hashes:
    return mix(pd.util.hash_array(keys.to_numpy(), categorize=False), 0)


def uniform(hashes: Hashes, seed: int) -> NDArray[np.float64]:
    """A number in [0, 1) for each hash."""
    return (mix(hashes, seed) >> np.uint64(11)) / 2.0**53


def signs(hashes: Hashes, width: int, seed: int) -> NDArray[np.float32]:
    """A vector of `width` random +1s and -1s for each hash."""
    words = mix(mix(hashes, seed)[:, None], np.arange(-(-width // 64), dtype=np.uint64))
    return np.unpackbits(words.view(np.uint8), axis=1, count=width).astype(np.float32) * 2 - 1
