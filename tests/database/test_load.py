import pytest

import socialgnn
from socialgnn.database.load import Loaded
from tests.stored import one, snapshot


@pytest.fixture
def load(db, tmp_path):
    def load(**files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        paths = {name: tmp_path / name for name in files}
        return socialgnn.load(**paths, label="User", type="KNOWS")

    return load


NODES = "id,age,tags\n1,30,a;b\n2,,b\n"
EDGES = "source,target,weight\n1,2,1\n1,2,1\n1,2,\n2,2,5\n"


def test_rows_arrive_typed_with_repeats_and_self_loops(db, load):
    assert load(nodes=NODES, edges=EDGES) == Loaded(2, 4)
    assert one(db, "MATCH (n) WITH n ORDER BY n.id RETURN collect(properties(n))") == [
        {"id": 1, "age": 30, "tags": ["a", "b"]},
        {"id": 2, "tags": ["b"]},
    ]
    links = one(db, "MATCH (a)-[r:KNOWS]->(b) RETURN collect([a.id, b.id, coalesce(r.weight, 0)])")
    assert sorted(links) == [[1, 2, 0], [1, 2, 1], [1, 2, 1], [2, 2, 5]]
    assert one(
        db, "SHOW CONSTRAINTS YIELD labelsOrTypes, properties RETURN labelsOrTypes + properties"
    ) == ["User", "id"]


def test_loading_again_adds_and_erases_nothing(db, load):
    load(nodes=NODES, edges=EDGES)
    db.write("MATCH (n {id: 2})-[r]-() SET n.age = 5, r.seen = true")
    before = snapshot(db)
    assert load(nodes=NODES, edges=EDGES) == Loaded(0, 0)
    assert snapshot(db) == before
    assert load(edges=EDGES + "1,2,1\n") == Loaded(0, 1)


def test_edges_alone_make_their_nodes(load):
    assert load(edges=EDGES) == Loaded(2, 4)


def test_keys_take_the_type_of_those_in_the_database(db, load):
    load(nodes="id\n7\n007\n")
    assert load(edges="source,target\n7,7\n") == Loaded(0, 1)
    assert one(db, "MATCH (n)-->() RETURN n.id") == "7"


def test_an_edge_to_an_unknown_node_stops_everything(db, load):
    before = snapshot(db)
    with pytest.raises(socialgnn.InputError, match="edges: row 6 names the User 9, which is in no"):
        load(nodes=NODES, edges=EDGES + "1,9,1\n")
    assert snapshot(db) == before


def test_later_edges_find_nodes_by_the_key_that_they_have(load):
    load(nodes="uid:ID,age\na,3\nb,4\n")
    assert load(edges="source,target\na,b\n") == Loaded(0, 1)
