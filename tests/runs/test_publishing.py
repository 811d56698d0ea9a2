"""Publishing while other things happen to the database and the disk."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from safetensors import SafetensorError

import socialgnn
from socialgnn.database import node_writer
from socialgnn.database.connection import Database
from socialgnn.database.lease import Lease
from socialgnn.database.load import load
from socialgnn.demo_network import demo_network
from socialgnn.errors import StoreError
from socialgnn.flows.demo import JOB_FILES
from socialgnn.queries import cypher
from socialgnn.runs import durable, workflow
from tests.networks import job, network, planted, put
from tests.stored import assert_one_whole_run, one, snapshot, state_of


def run_with(db, settings, meanwhile, before="publish"):
    """Run the job, and call `meanwhile` just before one of its stages."""

    def runner(name, work):
        if name == before:
            meanwhile()
        work()

    return workflow.run(db, settings, workflow.Options(retrain=True), runner)


@contextmanager
def repeating(work):
    """Call `work` over and over in a thread, for the length of the block."""
    done = threading.Event()

    def repeat():
        while not done.is_set():
            work()

    with ThreadPoolExecutor(1) as pool:
        thread = pool.submit(repeat)
        try:
            yield
        finally:
            done.set()
        thread.result()


@contextmanager
def crashing_at(monkeypatch, write):
    """The lease's write with this number, counted from 1, is never sent."""
    writes, send = iter(range(1, 10**6)), Lease.write

    def crash(*arguments, **parameters):
        if next(writes) == write:
            raise KeyboardInterrupt
        return send(*arguments, **parameters)

    with monkeypatch.context() as patch:
        patch.setattr(node_writer, "BATCH_EFFORT", 300)
        patch.setattr(Lease, "write", crash)
        with pytest.raises(KeyboardInterrupt):
            yield


def test_nodes_deleted_or_rekeyed_since_the_read_are_skipped_and_counted(db):
    put(db)
    socialgnn.run(job())

    def change():
        db.write("MATCH (n:User {id: 1}) DETACH DELETE n")
        db.write("CREATE (:User {id: 900})")
        db.write("MATCH (n:User {id: 2}) SET n.id = 901")

    written = run_with(db, job(), change).written
    assert (written.nodes, written.skipped_nodes, written.swept) == (198, 2, 1)
    assert written.links == one(db, "MATCH ()-[r:PREDICTED_FRIENDS]->() RETURN count(r)")
    assert written.links + written.skipped_links == 1000
    touched = "MATCH (n:User) WHERE n.id >= 900 RETURN count(n.friends_run) + sum(COUNT { @ })"
    assert one(db, touched.replace("@", "(n)-[:PREDICTED_FRIENDS]-()")) == 0


def test_a_run_that_read_the_graph_before_the_live_one_writes_nothing(db):
    put(db)
    newer = []
    older = run_with(db, job(), lambda: newer.append(socialgnn.run(job())), before="train")
    assert older.status == "superseded"
    assert assert_one_whole_run(db, job()) == newer[0].run


@pytest.mark.parametrize("next_command", [socialgnn.run, socialgnn.score, socialgnn.history])
def test_the_next_command_finishes_a_crashed_publish(db, monkeypatch, next_command):
    put(db)
    first = socialgnn.run(job())
    changed = job(nodes={"where": "n.id > 20"}, write={"embedding": "vec"})
    with crashing_at(monkeypatch, write=9):
        socialgnn.run(changed)
    assert state_of(db)["state"] == "publishing"
    assert one(db, "MATCH (n:User) RETURN count(DISTINCT n.friends_run)") == 2
    next_command(changed)
    assert assert_one_whole_run(db, changed) != first.run
    assert one(db, "MATCH (n) RETURN count(n.friends_embedding)") == 0
    assert [past.record.findings.status for past in socialgnn.history(changed)] == ["published"] * 2
    assert socialgnn.rollback(changed).run == first.run


def test_repeating_a_crashed_rollback_goes_back_once(db, monkeypatch):
    put(db)
    first = socialgnn.run(job())
    socialgnn.run(job(), retrain=True)
    with crashing_at(monkeypatch, write=4):
        socialgnn.rollback(job())
    assert socialgnn.rollback(job()).run == assert_one_whole_run(db, job()) == first.run


def test_a_crashed_forget_can_be_repeated(db, monkeypatch):
    put(db)
    before = snapshot(db)
    socialgnn.run(job())
    with crashing_at(monkeypatch, write=4):
        socialgnn.forget(job())
    socialgnn.forget(job())
    assert snapshot(db) == before


def test_a_full_disk_fails_clearly_and_leaves_the_live_results(db, monkeypatch):
    put(db)
    first, save = socialgnn.run(job()), durable.save_file

    def fill_up(arrays, path):
        save(arrays, path)
        if path.name == "0.safetensors":
            raise SafetensorError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(durable, "save_file", fill_up)
        with pytest.raises(StoreError, match=r"No space left on device\. Make room"):
            socialgnn.run(job(), retrain=True)
    assert assert_one_whole_run(db, job()) == first.run
    assert not list(Path(first.report).parents[2].rglob("*.partial*"))


@pytest.fixture
def sizes(monkeypatch):
    """The nodes in each batch that is sent."""
    sizes, send = [], Lease.write

    def counted(*arguments, **parameters):
        sizes.append(len(parameters.get("keys", [])))
        return send(*arguments, **parameters)

    monkeypatch.setattr(Lease, "write", counted)
    return sizes


def test_batches_shrink_until_the_servers_memory_takes_them(
    new_neo4j, tmp_path, monkeypatch, sizes
):
    monkeypatch.setenv("SOCIALGNN_HOME", str(tmp_path))
    small = new_neo4j(tmp_path / "neo4j", **{"db.memory.transaction.max": "8m"})
    with small, Database(small.address()) as database:
        put(database, planted(1000))
        monkeypatch.setattr(node_writer, "BATCH_EFFORT", 10**6)
        settings = job({"kind": "link_prediction", "top_k": 50})
        socialgnn.run(settings, address=database.address)
        assert_one_whole_run(database, settings)
    assert 1000 in sizes
    assert sum(sizes) > 1000


def test_every_suggestion_reaches_a_hub_that_an_application_writes_to(db, sizes):
    pairs = [(key, 0) for key in range(5001, 7001)]
    put(db, network(range(7001), pairs))
    settings = job({"kind": "link_prediction", "top_k": 10}, model={"epochs": 2})
    visit = (
        "MATCH (hub:User {id: 0}), (n:User {id: toInteger(rand() * 5000) + 1}) "
        "SET hub.seen = rand() CREATE (n)-[:VISITED]->(hub)"
    )
    with repeating(lambda: db.write(visit)):
        socialgnn.run(settings)
    expected = (socialgnn.live_predictions(settings).links()["target"] == 0).sum()
    assert one(db, "MATCH ()-[r:PREDICTED_FRIENDS]->({id: 0}) RETURN count(r)") == expected > 4900
    # No batch was refused, as one would be that left the application no memory.
    assert sum(sizes) == 7001
    assert_one_whole_run(db, settings)


def test_a_reader_of_the_examples_is_safe_through_ten_publishes(db, monkeypatch):
    monkeypatch.setattr(node_writer, "BATCH_EFFORT", 500)
    load(db, demo_network(300))
    friends, segments = (socialgnn.read_job(path) for path in JOB_FILES)
    lists = {}
    for seed in (0, 1):
        for each in (segments, friends):
            model = socialgnn.Model(seed=seed, epochs=5)
            run = socialgnn.run(each.model_copy(update={"model": model}), force=True).run
        lists[run] = socialgnn.live_predictions(friends).links().groupby("source")["target"]
    segment = one(db, "MATCH (n:DemoUser {id: 0}) RETURN n.demo_segments_prediction")
    people, accepted, refused = iter(range(10**9)), [], []

    def ask(example, **parameters):
        rows = db.read(cypher(f"examples/{example}"), **parameters)
        assert all(value is not None for row in rows for value in row.values())
        ids = [row["id"] for row in rows if "id" in row]
        assert len(ids) == len(set(ids))
        return rows

    def read():
        pair = [next(people) * 7 % 300 for _ in range(2)]
        before = ask("strict_read", job="demo_friends")
        suggested = [[row["id"] for row in ask("who_to_follow", id=each)] for each in pair]
        if before and before == ask("strict_read", job="demo_friends"):
            run = before[0]["run"]
            assert suggested == [lists[run].get_group(each).tolist() for each in pair]
            accepted.append(run)
        else:
            refused.append(pair)
        assert all(ask(example, id=pair[0]) for example in ("segment", "provenance"))
        ask("similar", id=pair[0])
        assert all(len(row["through"]) == min(row["mutual"], 3) for row in ask("why", id=pair[0]))
        ask("segment_members", segment=segment)

    read()
    with repeating(read):
        for _ in range(10):
            socialgnn.rollback(friends)
            socialgnn.rollback(segments)
    assert set(accepted) == set(lists)
    assert refused

    best = ask("who_to_follow", id=0)[0]["id"]
    db.write("MATCH (a:DemoUser {id: 0}), (b {id: $id}) CREATE (a)-[:FOLLOWS]->(b)", id=best)
    assert best not in [row["id"] for row in ask("who_to_follow", id=0)]
    assert len(ask("similar", id=0)) == 5
    assert ask("segment_members", segment=segment)
