"""A job changes only what it owns, and reads no job's predictions unless it names them."""

import pytest

import socialgnn
from socialgnn import InputError, Job
from tests.networks import CLASSES, LINKS, job, planted, put
from tests.stored import assert_one_whole_run, one, snapshot

VECTOR_INDEXES = (
    "SHOW VECTOR INDEXES YIELD name, properties, options "
    "RETURN name, properties, options.indexConfig['vector.dimensions'] AS size"
)


@pytest.mark.parametrize(
    ("theirs", "task", "write", "message"),
    [
        ("RETURN 1", CLASSES, {"prediction": "city"}, '200 User nodes have "city"'),
        ("RETURN 1", LINKS, {"run": "age"}, '200 User nodes have "age"'),
        ("MATCH (n {id: 1}) SET n.friends_embedding = 1", LINKS, {}, '"friends_embedding"'),
        (
            "MATCH (a {id: 1}), (b {id: 2}) CREATE (a)-[:BLOCKED]->(b)",
            LINKS,
            {"relationship": "BLOCKED"},
            "1 BLOCKED relationships",
        ),
        ("CREATE INDEX friends_embedding FOR (n:User) ON n.age", LINKS, {}, "DROP INDEX"),
    ],
)
def test_a_name_that_holds_other_data_is_refused(db, theirs, task, write, message):
    put(db)
    db.write(theirs)
    before = snapshot(db)
    with pytest.raises(InputError, match=message):
        socialgnn.run(job(task, write=write), force=True)
    assert snapshot(db) == before


def test_a_name_of_another_job_is_refused(db):
    put(db)
    socialgnn.run(job())
    with pytest.raises(InputError, match='the job "friends" writes "PREDICTED_FRIENDS"'):
        socialgnn.run(job(name="other", write={"relationship": "PREDICTED_FRIENDS"}))


def test_what_others_put_under_our_names_later_survives_runs_and_forgetting(db):
    put(db)
    socialgnn.run(job())
    db.write("CREATE (:User {id: 500, friends_embedding: 'mine'})")
    db.write("MATCH (a {id: 1}), (b {id: 500}) CREATE (a)-[:PREDICTED_FRIENDS {by: 'me'}]->(b)")
    assert socialgnn.run(job()).written.skipped_nodes == 1
    socialgnn.forget(job())
    assert one(db, "MATCH (n {id: 500}) RETURN properties(n)")["friends_embedding"] == "mine"
    assert one(db, "MATCH ()-[r:PREDICTED_FRIENDS]->() RETURN collect(r.by)") == ["me"]


@pytest.mark.parametrize("task", [LINKS, CLASSES], ids=["links", "classes"])
def test_renaming_and_resizing_leave_nothing_stale_and_forget_leaves_nothing(db, task):
    put(db)
    before = snapshot(db)
    socialgnn.run(job(task))
    socialgnn.run(job(task, model={"embedding_size": 8}))
    index = {"name": "friends_embedding", "properties": ["friends_embedding"], "size": 8}
    assert db.read(VECTOR_INDEXES) == [index]

    names = {"embedding": "vec", "vector_index": "by vec", "run": "from", "relationship": "MAYBE"}
    renamed = job(task, model={"embedding_size": 8}, write=names | {"prediction": "guess"})
    assert "train" not in socialgnn.run(renamed).seconds
    assert_one_whole_run(db, renamed)
    assert db.read(VECTOR_INDEXES) == [{"name": "by vec", "properties": ["vec"], "size": 8}]
    found = one(db, "MATCH (n:User) UNWIND keys(n) AS name RETURN collect(DISTINCT name)")
    extra = ["guess", "friends_confidence"] if task is CLASSES else []
    assert set(found) == {"id", "age", "city", "group", "vec", "from", *extra}
    assert one(db, "MATCH ()-[r:PREDICTED_FRIENDS]->() RETURN count(r)") == 0

    socialgnn.run(job(task, write={"embedding": False, "relationship": False}))
    assert db.read(VECTOR_INDEXES) == []
    assert one(db, "MATCH (n) RETURN count(n.vec) + COUNT { ()-[:MAYBE]->() }") == 0
    assert socialgnn.forget(job(task)) == 200
    assert snapshot(db) == before
    assert socialgnn.forget(job(task)) == 0


def test_a_node_that_lost_its_label_or_changed_its_key_is_swept(db):
    put(db)
    socialgnn.run(job())
    db.write("MATCH (n {id: 1}) REMOVE n:User")
    db.write("MATCH (n {id: 2}) SET n.id = 2000")
    assert socialgnn.run(job()).written.swept == 1
    assert_one_whole_run(db, job())


def test_a_second_job_reads_nothing_of_the_first(db):
    put(db)
    other = job(CLASSES, "other", nodes={"features": ["age"]})
    socialgnn.run(other)
    socialgnn.run(job())
    socialgnn.run(job(CLASSES, "segments"))
    assert socialgnn.run(other).status == "unchanged"
    socialgnn.forget(job())
    assert_one_whole_run(db, other)


def test_predictions_are_read_when_named_on_purpose(db):
    put(db)
    socialgnn.run(job())
    reader = job(
        CLASSES,
        "reader",
        nodes={"features": ["friends_embedding"]},
        relationships={"type": "PREDICTED_FRIENDS", "directed": True},
    )
    assert socialgnn.run(reader).relationships == 1000


def test_odd_names_and_keys_work(db):
    label, kind, key = "Nos `amis` 友", "A ' $b", "my key"
    net = planted(60)
    texts = {each: ["007", "7"][each] if each < 2 else f"'{each}\\" for each in net.keys}
    for keys in (net.keys, net.sources, net.targets):
        keys[:] = [texts[each] for each in keys]
    put(db, net, label, kind, key)
    before = snapshot(db)
    settings = Job(
        name="friends",
        nodes=[{"label": label, "key": key}],
        relationships=[{"type": kind}],
        task=LINKS,
        write={"relationship": "@ `x`", "embedding": "é `", "run": "{r}"},
    )
    assert socialgnn.run(settings).run == assert_one_whole_run(db, settings)
    socialgnn.forget(settings)
    assert snapshot(db) == before


@pytest.mark.parametrize("classes", [(True, False), (7, 2**60 + 1), (1.0, 2.0), ("007", "=1+1")])
def test_a_prediction_has_the_targets_own_type(db, classes):
    net = planted(60)
    groups = dict(zip(("red", "blue"), classes, strict=True))
    net.node_columns["group"] = [groups.get(each) for each in net.node_columns["group"]]
    put(db, net)
    socialgnn.run(job(CLASSES))
    socialgnn.run(job(CLASSES), retrain=True)
    socialgnn.rollback(job(CLASSES))
    found = one(db, "MATCH (n:User) RETURN collect(DISTINCT n.friends_prediction)")
    assert sorted(map(repr, found)) == sorted(map(repr, classes))
