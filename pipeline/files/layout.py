"""Which of a file's columns are keys, and the labels and types that its names suggest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from socialgnn.files.column_types import ColumnType

_KEYS = ("id", "nodeid", "node", "key")
_ENDS = [
    *(
        (source + ending, target + ending)
        for source, target in (
            ("source", "target"),
            ("src", "dst"),
            ("from", "to"),
            ("follower", "followee"),
        )
        for ending in ("", "id", "node", "nodeid")
    ),
    *((f"{stem}1", f"{stem}2") for stem in ("id", "node", "user", "numericid")),
    ("src", "dest"),
    ("source", "destination"),
    ("startid", "endid"),
    ("u", "v"),
]
_UNTELLING = ("nodes", "vertices", "edges", "relationships", "links")


@dataclass(frozen=True)
class Options:
    """What `load` is told. Whatever is unset comes from the files."""

    label: str | None = None
    type: str | None = None
    key: str | None = None
    source: str | None = None
    target: str | None = None
    source_label: str | None = None
    target_label: str | None = None
    label_column: str | None = None
    type_column: str | None = None
    header: Sequence[str] | None = None
    columns: Mapping[str, ColumnType] = field(default_factory=dict)


@dataclass(frozen=True)
class Key:
    """A column of keys, with the label and the property that its name states."""

    column: int
    label: str | None = None
    name: str | None = None


def node_key(header: list[str], options: Options) -> Key | None:
    if options.key:
        return _named(header, options.key)
    for at, name in enumerate(header):
        # As neo4j-admin has it.
        if stated := re.fullmatch(r"(.*):ID(?:\((.+)\))?", name):
            return Key(at, stated[2], stated[1] or None)
    return next(filter(None, (_named(header, each) for each in _KEYS)), None)


def edge_ends(header: list[str], options: Options) -> tuple[Key, Key] | None:
    if options.source or options.target:
        pairs = [(options.source or "source", options.target or "target")]
    else:
        # As LDBC has them, and as neo4j-admin has them.
        stated = [re.fullmatch(r"([A-Z]\w*)\.id", name) for name in header[:2]]
        if len(stated) == 2 and stated[0] and stated[1]:
            return Key(0, stated[0][1]), Key(1, stated[1][1])
        marked = {
            match[1]: Key(at, match[2])
            for at, name in enumerate(header)
            if (match := re.fullmatch(r".*:(START|END)_ID(?:\((.+)\))?", name))
        }
        if len(marked) == 2:
            return marked["START"], marked["END"]
        pairs = _ENDS
    for names in pairs:
        source, target = (_named(header, each) for each in names)
        if source and target and source != target:
            return source, target
    return None


def could_be_either(header: list[str], options: Options) -> bool:
    """People with a `from` and a `to`, or a table with an id that joins two others."""
    key, ends = node_key(header, options), edge_ends(header, options)
    if key and ends:
        return _bare(header[ends[0].column]) == "from" and not options.type
    others = [name for name in header if re.search(r"_id$|[a-z]Id$", name)]
    return bool(key) and len(others) == 2 and len(header) <= 4 and not options.label


def place_of(header: list[str], name: str | None) -> int | None:
    found = _named(header, name) if name else None
    return found.column if found else None


def label_of(path: Path, known: set[str]) -> str | None:
    """From `tagclass_0_0.csv`: TagClass if that is known, and else Tagclass."""
    stem = _stem(path)
    spelt = {_bare(each): each for each in known}
    words = "".join(each[:1].upper() + each[1:] for each in re.split(r"[\W_]+", stem))
    return None if stem.lower() in _UNTELLING else spelt.get(_bare(stem), words)


def type_of(path: Path, source: str | None, target: str | None) -> str | None:
    """From `person_hasInterest_tag_0_0.csv`: HAS_INTEREST."""
    stem = _stem(path)
    if (
        source
        and target
        and (between := re.fullmatch(f"{re.escape(source)}_(.+)_{re.escape(target)}", stem, re.I))
    ):
        stem = between[1]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", stem).upper()
    return None if stem.lower() in _UNTELLING else words


def _stem(path: Path) -> str:
    return re.sub(r"(_\d+)+$", "", path.name.split(".")[0])


def _named(header: list[str], name: str) -> Key | None:
    bare = [_bare(each) for each in header]
    if name in header:
        return Key(header.index(name))
    return Key(bare.index(_bare(name))) if _bare(name) and _bare(name) in bare else None


def _bare(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name).casefold()
