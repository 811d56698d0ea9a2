"""Any name and any table comes back from Neo4j as it went in."""

import unicodedata
from datetime import UTC, datetime

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import socialgnn
from socialgnn import InputError
from socialgnn.database.extract import extract
from socialgnn.queries import escaped
from tests.networks import TRIPLE, job

LONG = st.integers(-(2**63), 2**63 - 1)
TEXT = st.text(st.characters(codec="utf-8"), max_size=8)
DATES = st.datetimes(datetime(1700, 1, 1), datetime(2200, 1, 1)).map(
    lambda each: each.replace(microsecond=0, tzinfo=UTC)
)
KINDS = [LONG, st.floats(allow_nan=False), st.booleans(), TEXT, DATES, st.lists(TEXT, max_size=3)]
on_one_database = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@on_one_database
@given(
    st.lists(st.sampled_from([*"`\\'\" $@{}/*\n;é青", "u0060", "\u2028"]), max_size=6).map("".join)
)
def test_a_name_is_refused_or_means_itself(db, name):
    try:
        quoted = escaped(name)
    except InputError:
        assert not name or any(x == "\\" or unicodedata.category(x) == "Cc" for x in name)
    else:
        assert db.read(f"RETURN {{{quoted}: 1}} AS map") == [{"map": {name: 1}}]


@on_one_database
@given(st.data())
def test_tables_come_back_as_they_were_loaded(db, tmp_path, data):
    kind = data.draw(st.sampled_from([LONG, TEXT.filter(bool)]))
    keys = sorted(data.draw(st.lists(kind, min_size=2, max_size=6, unique=True)))
    kind = data.draw(st.sampled_from(KINDS))
    values = [data.draw(kind), *(data.draw(st.none() | kind) for _ in keys[1:])]
    pairs = data.draw(st.lists(st.tuples(*[st.sampled_from(keys)] * 2), min_size=1, max_size=6))
    pd.DataFrame({"id": keys, "x": pd.Series(values, dtype=object)}).to_parquet(
        tmp_path / "n.parquet"
    )
    pd.DataFrame(pairs, columns=["source", "target"]).to_parquet(tmp_path / "e.parquet")
    db.write("MATCH (n) DETACH DELETE n")
    socialgnn.load(tmp_path / "n.parquet", tmp_path / "e.parquet", label="User", type="KNOWS")
    tables = extract(db, job(nodes={"features": ["x"]}))
    nodes, links = tables.nodes["User"], tables.relationships[TRIPLE]
    assert nodes.index.tolist() == keys
    expected = [x.replace(tzinfo=None) if isinstance(x, datetime) else x for x in values]
    assert [None if x is pd.NA else x for x in nodes["x"].tolist()] == expected
    assert [(keys[a], keys[b]) for a, b in links.to_numpy()] == sorted(pairs)
