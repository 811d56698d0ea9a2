"""Encodings of categories, sets and text, as sparse columns."""

from abc import abstractmethod
from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from socialgnn.graph.encodings.base import BaseEncoding, Columns
from socialgnn.graph.hashing import mix

MAX_VOCABULARY = 50_000

_BUCKETS = 2**20
_LETTERS_IN_WORDS, _LETTERS_IN_GRAMS = 2000, 64

Tokens = tuple[NDArray[np.int64], pa.Array]
"""The row that holds each member, and the member as text."""


class Vocabulary(BaseEncoding):
    """A sparse column for each member that values hold, and a last one for having none.

    Rare members weigh more, and each row has unit length. What only one node holds says nothing
    about any other, so it is left out like anything unseen.
    """

    members: list[str]
    weights: list[float]

    @classmethod
    def fit(cls, values: pa.Array) -> Self:
        rows, members = cls._tokens(values)
        held = pa.table({"row": rows, "member": members}).group_by("member")
        counts = held.aggregate([("row", "count_distinct")]).rename_columns(["member", "nodes"])
        common = counts.filter(pc.field("nodes") > 1).sort_by(
            [("nodes", "descending"), ("member", "ascending")]
        )[:MAX_VOCABULARY]
        weights = np.log1p(len(values) / common["nodes"].to_numpy())
        return cls(members=common["member"].to_pylist(), weights=weights.tolist())

    def encode(self, values: pa.Array) -> Columns:
        rows, members = self._tokens(values)
        found = pc.index_in(members, pa.array(self.members, pa.string())).fill_null(-1).to_numpy()
        rows, found = rows[found >= 0], found[found >= 0]
        bare = np.flatnonzero(np.bincount(rows, minlength=len(values)) == 0)
        at = np.r_[rows, bare], np.r_[found, np.full(len(bare), len(self.members))]
        matrix = sparse.csr_array((np.ones(len(at[0])), at), (len(values), len(self.members) + 1))
        matrix.data = np.array([*self.weights, 1.0])[matrix.indices]
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix.astype(np.float32)

    @staticmethod
    @abstractmethod
    def _tokens(values: pa.Array) -> Tokens: ...


class Members(Vocabulary):
    """A category, or a set of them."""

    reads = ("strings", "integers", "booleans", "lists of strings", "lists of integers")
    kind: Literal["category", "set"] = "set"

    @staticmethod
    def _tokens(values: pa.Array) -> Tokens:
        if pa.types.is_list(values.type):
            return pc.list_parent_indices(values).to_numpy(), values.flatten().cast(pa.string())
        return np.flatnonzero(values.is_valid()), values.drop_null().cast(pa.string())


class Text(Vocabulary):
    """Hashed words, pairs of words, and runs of letters, which serve names and any script."""

    reads = ("strings",)
    kind: Literal["text"] = "text"

    @staticmethod
    def _tokens(values: pa.Array) -> Tokens:
        start = pc.utf8_slice_codeunits(values.fill_null(""), 0, _LETTERS_IN_WORDS)
        text = pc.utf8_lower(pc.utf8_normalize(start, "NFKC"))
        words = pc.split_pattern_regex(text, r"[^\pL\pM\pN]+")
        filled = pc.not_equal(words.flatten(), "")
        word_rows = pc.list_parent_indices(words).filter(filled).to_numpy()
        hashes = pd.util.hash_array(words.flatten().filter(filled).to_numpy(zero_copy_only=False))
        padded = [
            f" {each} " if each else ""
            for each in pc.utf8_slice_codeunits(text, 0, _LETTERS_IN_GRAMS).to_pylist()
        ]
        letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
        letter_rows = np.arange(len(padded)).repeat([len(each) for each in padded])
        grams = [_runs(word_rows, hashes, length) for length in (1, 2)]
        grams += [_runs(letter_rows, letters, length) for length in (2, 3, 4)]
        rows, buckets = (np.concatenate(part) for part in zip(*grams, strict=True))
        return rows, pa.array(buckets % _BUCKETS).cast(pa.string())


def _runs(
    rows: NDArray[np.int64], items: NDArray[np.uint64], length: int
) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
    """The row and hash of each `length` consecutive items of one row."""
    starts = np.flatnonzero(rows[: max(len(rows) - length + 1, 0)] == rows[length - 1 :])
    hashes = np.zeros(len(starts), np.uint64)
    for step in range(length):
        hashes = mix(hashes, items[starts + step])
    return rows[starts], hashes
