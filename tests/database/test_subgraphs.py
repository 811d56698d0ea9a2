"""The ways to choose a subgraph, and the kinds of value that it can hold."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import socialgnn
from socialgnn import InputError
from socialgnn.database.connection import TooLargeError
from socialgnn.database.extract import extract
from socialgnn.database.extract.source import Source
from socialgnn.differences import Same
from socialgnn.graph.build import build
from tests.networks import CLASSES, LINKS, TRIPLE, job, network, planted, put
from tests.stored import snapshot
from tests.typed import club_job, put_clubs

PAIRS = "MATCH (source:User)-[r:KNOWS]->(target) {} RETURN source, target"


def keys_of(db, settings):
    return extract(db, settings).nodes["User"].index.tolist()


@pytest.mark.parametrize("task", [LINKS, CLASSES], ids=["links", "classes"])
def test_a_where_and_its_like_in_cypher_give_the_same_results(db, task):
    put(db)
    db.write(
        "MATCH (a)-[r:KNOWS]->(b) SET r.w = a.id % 3 + 1, r.t = datetime({epochSeconds: b.id})"
    )
    common = {"weight": "w", "time": "t"}
    by_where = job(
        task, "one", {"where": "n.id < 150", "features": ["age"]}, common | {"where": "r.w > 1"}
    )
    by_query = job(
        task,
        "two",
        {"query": "MATCH (n:User) WHERE n.id < $most RETURN n;", "features": ["age"]},
        common | {"query": PAIRS.format("WHERE r.w > 1") + ", r.w AS w, r.t AS t"},
        parameters={"most": 150},
    )
    for each in (by_where, by_query):
        socialgnn.run(each)
    first, second = map(socialgnn.live_predictions, (by_where, by_query))
    assert len(first.keys) == len(second.keys) == 150
    assert Same.between(first, second).whole.all()


def test_a_query_can_make_relationships_and_features(db, monkeypatch):
    put_clubs(db, users=30)
    shared = (
        "MATCH (source:User)-[:JOINED]->()<-[:JOINED]-(target) WHERE source.id < target.id "
        "RETURN source, target, count(*) AS clubs"
    )
    counted = "MATCH (n:User) RETURN n, COUNT { (n)-[:JOINED]->() } AS clubs"
    settings = job(
        nodes={"query": counted, "features": ["clubs"]},
        relationships={"type": "CLUBMATE", "query": shared, "weight": "clubs"},
    )
    tables = extract(db, settings)
    assert set(tables.nodes["User"]["clubs"]) == {2}
    pairs = tables.relationships["User", "CLUBMATE", "User"]
    assert (len(pairs), set(pairs["weight"])) == (2 * 15 * 14 / 2, {1, 2})

    def cramped(self, statement, read=Source.read, **ours):
        if "AS near" in statement and len(ours["keys"]) > 8:
            raise TooLargeError
        return read(self, statement, **ours)

    monkeypatch.setattr(Source, "read", cramped)
    assert extract(db, settings).fingerprint() == tables.fingerprint()


@pytest.mark.parametrize(
    ("nodes", "relationships", "message"),
    [
        ({"query": "MATCH (n:User) SET n.x = 1 RETURN n"}, {}, "may only read"),
        ({}, {"query": PAIRS.format("DELETE r")}, "may only read"),
        ({"query": "MATCH (n:User) RETURN n AS m"}, {}, 'does not return "n"'),
        ({}, {"query": PAIRS.format(""), "time": "t"}, 'does not return "t"'),
        ({"query": "MATCH (n:User) WHERE n.id < $most RETURN n"}, {}, "refused the `query`.*most"),
        ({"query": "MATCH (n) UNWIND [1, 2] AS x RETURN n, x", "features": ["x"]}, {}, "twice"),
    ],
)
def test_a_faulty_query_is_refused_and_writes_nothing(db, nodes, relationships, message):
    put(db, planted(20))
    before = snapshot(db)
    with pytest.raises(InputError, match=message):
        socialgnn.run(job(nodes=nodes, relationships=relationships))
    assert snapshot(db) == before


def test_hops_go_both_ways_within_the_where_and_the_cap(db):
    star = [(10, leaf) for leaf in range(11, 40)]
    times = {"t": [0] * 10 + [*range(29)]}
    put(db, network(range(40), [(a + 1, a) for a in range(10)] + star, times))
    assert keys_of(db, job(subgraph={"seeds": [3], "hops": 2})) == [1, 2, 3, 4, 5]
    around = {"seeds": "n.id = 3", "hops": 3}
    assert keys_of(db, job(nodes={"where": "n.id <> 4"}, subgraph=around)) == [0, 1, 2, 3]
    capped = {"seeds": [10, 99], "hops": 1, "cap": [3]}
    assert keys_of(db, job(relationships={"time": "t"}, subgraph=capped)) == [10, 37, 38, 39]
    assert len(keys_of(db, job(subgraph=capped))) == 4
    assert ": 1, such as 99" in extract(db, job(subgraph=capped)).notes[0]
    with pytest.raises(InputError, match="no User is a seed"):
        keys_of(db, job(subgraph={"seeds": ["3"]}))


def test_hops_pass_through_other_labels(db):
    put_clubs(db)
    subgraph = {"seeds": ["1a"], "seed_label": "Club", "hops": 3}
    tables = extract(db, club_job(LINKS | {"type": "KNOWS"}, subgraph=subgraph))
    assert tables.nodes["User"].index.tolist() == [*range(15, 30)]
    assert tables.nodes["Club"].index.tolist() == ["1a", "1b", "1c"]


@pytest.mark.parametrize(
    "stored", [lambda x: x, datetime.timestamp, lambda x: int(x.timestamp() * 1000)]
)
def test_a_window_is_the_same_on_dates_and_unix_times(db, stored):
    now = datetime.now(UTC)
    times = [stored(now - timedelta(days=days)) for days in (400, 100, 80, 1)] + [None]
    put(db, network(range(6), [(a, a + 1) for a in range(5)], {"t": times}))

    def read(**window):
        return extract(db, job(relationships={"time": "t"}, subgraph=window))

    recent = read(since="last 90 days")
    assert recent.relationships[TRIPLE]["source"].tolist() == [2, 3]
    assert len(recent.rules["barred"]) == 6
    fixed = read(since=(now - timedelta(days=200)).date(), until="1 week ago")
    assert fixed.relationships[TRIPLE]["source"].tolist() == [1, 2]
    with pytest.raises(InputError, match="20240501 is neither"):
        read(since=20240501)


def test_a_window_on_other_numbers_is_given_in_numbers(db):
    put(db, network(range(3), [(0, 1), (1, 2)], {"t": [2008, 2012]}))
    timed = {"relationships": {"time": "t"}}
    assert len(extract(db, job(**timed, subgraph={"since": 2010})).relationships[TRIPLE]) == 1
    with pytest.raises(InputError, match="Give the window as numbers"):
        extract(db, job(**timed, subgraph={"since": "90 days"}))


def test_relationships_that_share_a_key_count_once(db):
    put(
        db,
        network(range(2), [(0, 1), (1, 0), (0, 1), (0, 1), (0, 1)], {"k": [7, 7, 8, None, None]}),
    )
    assert len(extract(db, job(relationships={"key": "k"})).relationships[TRIPLE]) == 4


NEAR_NEAR_FAR = {
    "date": "date('2024-01-01') + duration({days: [0, 0, 900][i]})",
    "zoned": "datetime(['2024-01-01T12:00Z', '2024-01-01T14:00+02:00', '2020-06-01T00:00Z'][i])",
    "local": "localdatetime(['2024-01-01T23:59', '2024-01-02T00:01', '1960-07-01T12:00'][i])",
    "clock": "localtime(['23:59', '00:01', '12:00'][i])",
    "zoned_clock": "time(['09:00+01:00', '09:00-08:00', '21:00Z'][i])",
    "span": "duration(['P1D', 'PT24H', 'P1Y'][i])",
    "place": "point({latitude: 60, longitude: [179.99, -179.99, 0][i]})",
    "spot": "point({x: [1, 1.001, 50][i], y: 2, z: 3})",
    "visits": "[each IN range(1, [2, 2, 5][i]) | date('2024-01-01') + duration({days: each})]",
}


def test_every_temporal_type_and_point_is_a_feature_that_keeps_near_things_near(db):
    put(db, network(range(4), [(0, 1), (1, 2), (2, 3)]))
    values = ", ".join(f"n.{name} = {each}" for name, each in NEAR_NEAR_FAR.items())
    db.write(f"MATCH (n:User) WHERE n.id < 3 WITH n, n.id AS i SET {values}")
    settings = job(nodes={"features": [*NEAR_NEAR_FAR]})
    features = build(settings, extract(db, settings)).features["User"]
    kinds = [each.kind for each in features.encodings.values()]
    assert kinds == [*["date"] * 3, "time", "time", "duration", "point", "point", "series"]
    for name, (first, near, far, gap) in features.columns.items():
        assert np.linalg.norm(first - near) < np.linalg.norm(first - far) * 0.6, name
        assert np.isfinite(gap).all()
    socialgnn.run(settings)
    assert socialgnn.score(settings).written.nodes == 0
    db.write("MATCH (n {id: 3}) SET n.date = 5")
    with pytest.raises(InputError, match=r"User.date mixes dates \(3\) and numbers \(1\)"):
        extract(db, settings)
