import pytest

from socialgnn import InputError
from socialgnn.database.extract import extract
from tests.networks import TRIPLE, job, network, planted, put


def pairs_of(tables):
    keys, links = tables.nodes["User"].index, tables.relationships[TRIPLE]
    return list(zip(keys[links["source"]], keys[links["target"]], strict=True))


def test_small_pages_give_the_same_tables(db, monkeypatch):
    net, settings = planted(), job(nodes={"features": ["age", "group"]})
    put(db, net)
    whole = extract(db, settings)
    assert pairs_of(whole) == sorted(zip(net.sources, net.targets, strict=True))
    assert whole.nodes["User"]["age"].tolist() == net.node_columns["age"]
    monkeypatch.setattr("socialgnn.database.extract.nodes.NODES_IN_PAGE", 7)
    monkeypatch.setattr("socialgnn.database.extract.relationships.RELATIONSHIPS_IN_PAGE", 20)
    assert extract(db, settings).fingerprint() == whole.fingerprint()
    db.write("MATCH (n {id: 3}) SET n.age = 1")
    assert extract(db, settings).fingerprint() != whole.fingerprint()


@pytest.mark.parametrize("keys", [[2**53 + 1, 2**53 + 2, -(2**63)], ["007", "7", "😀"]])
def test_keys_are_matched_exactly(db, keys):
    put(db, network(keys, [(keys[0], keys[1]), (keys[2], keys[0])]))
    assert set(pairs_of(extract(db, job()))) == {(keys[0], keys[1]), (keys[2], keys[0])}


def test_conditions_choose_the_subgraph(db):
    put(db, network(range(4), [(0, 1), (1, 2), (2, 3), (2, 0)], {"w": [1, 2, 2, 2]}))
    where = {"where": "n.id < 3 OR n.vip // not 3"}
    tables = extract(db, job(nodes=where, relationships={"where": "r.w > 1"}))
    assert pairs_of(tables) == [(1, 2), (2, 0)]
    assert 'no User has "vip"' in tables.notes[0]
    assert tables.notes[1] == "KNOWS relationships that lead out of the subgraph are left out: 1."


def test_temporal_times_become_seconds_and_gaps_stay_in_their_rows(db):
    put(db, network(range(5), [(0, 1), (1, 2), (2, 3), (3, 4)], {"w": [1, None, 3, 4]}))
    db.write(
        "MATCH (n)-[r]->() SET r.t = [null, date('1970-01-02'), "
        "localdatetime('1970-01-01T00:01'), datetime('1970-01-01T02:00+01:00')][n.id]"
    )
    table = extract(db, job(relationships={"time": "t", "weight": "w"})).relationships[TRIPLE]
    assert table["time"].fillna(-1).tolist() == [-1, 86400, 60, 3600]
    assert table["weight"].fillna(-1).tolist() == [1, -1, 3, 4]


@pytest.mark.parametrize(
    ("change", "nodes", "relationships", "message"),
    [
        ("", {"label": "user"}, {}, r'no node has the label "user". Did you mean "User"\?'),
        ("", {}, {"type": "KNOW"}, r'no relationship has the type "KNOW". Did you mean "KNOWS"\?'),
        ("", {"features": ["agee"]}, {}, r'no User has "agee". Did you mean "age"\?'),
        ("CREATE (:Other {size: 1})", {"features": ["size"]}, {}, 'no User has "size"'),
        ("", {}, {"weight": "w"}, 'no KNOWS has "w"'),
        ("", {"key": "age"}, {}, r"CREATE CONSTRAINT .* \(n:`User`\) REQUIRE n.`age` IS UNIQUE"),
        ("", {"where": "n.age > 99"}, {}, "no User meets the `where`"),
        ("", {"where": "n.age >"}, {}, "refused the `where` of User"),
        ("", {}, {"where": "x.a"}, "refused the `where` of KNOWS"),
        ("CREATE (:User), (:User)", {}, {}, r"User.id is missing on 2 nodes"),
        ("CREATE (:User {id: '7'})", {}, {}, r"User.id holds .*STRING \(1\)"),
        ("CREATE INDEX FOR (n:User) ON n.age", {"key": "age"}, {}, "2 nodes share User.age = 5"),
        (
            "MATCH (n {id: 0}) SET n.age = '5'",
            {"features": ["age"]},
            {},
            r"User.age mixes numbers \(2\)",
        ),
        ("MATCH ()-[r]->() SET r.t = 'May'", {}, {"time": "t"}, "KNOWS.t holds values like May"),
        (
            "MATCH (n)-[r]->() SET r.t = [1, date()][n.id]",
            {},
            {"time": "t"},
            r"mixes .*numbers \(1\)",
        ),
    ],
)
def test_faults_are_named(db, change, nodes, relationships, message):
    put(db, network(range(3), [(0, 1), (1, 2)], age=[5, 5, 6]))
    db.write(change or "RETURN 1")
    db.read("CALL db.awaitIndexes()")
    with pytest.raises(InputError, match=message):
        extract(db, job(nodes=nodes, relationships=relationships))


def test_a_condition_cannot_write(db):
    put(db, network(range(2), [(0, 1)]))
    where = "true) SET n.touched = 1 WITH n WHERE (true"
    with pytest.raises(InputError, match="read access mode"):
        extract(db, job(nodes={"where": where}))
