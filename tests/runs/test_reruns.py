"""Running, scoring and rolling back a job again and again, as the graph changes."""

import gc
import shutil
from pathlib import Path

import numpy as np
import psutil
import pytest

import socialgnn
from socialgnn import InputError
from socialgnn.differences import Same
from socialgnn.runs import live, store
from tests.networks import CLASSES, LINKS, job, network, planted, put
from tests.stored import assert_one_whole_run, one, snapshot, state_of

both_tasks = pytest.mark.parametrize("task", [LINKS, CLASSES], ids=["links", "classes"])


def folder_of(outcome):
    return Path(outcome.report).parents[2]


@both_tasks
def test_the_same_job_twice_doubles_nothing_and_a_smaller_one_leaves_nothing(db, task):
    put(db)
    before, settings = snapshot(db, without="friends"), job(task)
    first = socialgnn.run(settings)
    assert (first.status, first.written.nodes) == ("published", 200)
    assert assert_one_whole_run(db, settings) == first.run
    second = socialgnn.run(settings, retrain=True)
    assert assert_one_whole_run(db, settings) == second.run != first.run
    smaller = job(task, nodes={"where": "n.id < 100"})
    third = socialgnn.run(smaller)
    assert (third.status, third.written.swept) == ("published", 100)
    assert assert_one_whole_run(db, smaller) == third.run
    left = "MATCH (n:User) WHERE n.id >= 100 UNWIND keys(n) AS name RETURN collect(DISTINCT name)"
    assert sorted(one(db, left)) == ["age", "city", "group", "id"]
    assert snapshot(db, without="friends") == before


def test_a_run_with_nothing_changed_skips_training_and_writes_nothing(db, said):
    put(db)
    first = socialgnn.run(job())
    before = snapshot(db)
    again = socialgnn.run(job(schedule="0 3 * * *"))
    assert (again.status, again.run) == ("unchanged", first.run)
    assert "train" not in again.seconds
    assert "training is skipped" in said.text
    assert snapshot(db) == before


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (n:User {id: 3}) REMOVE n.friends_embedding",
        "MATCH (:User {id: 3})-[r:PREDICTED_FRIENDS {rank: 2}]->() DELETE r",
        "DROP INDEX friends_embedding",
    ],
)
def test_a_run_with_nothing_changed_repairs_damaged_results(db, damage):
    put(db)
    first = socialgnn.run(job())
    indexes = snapshot(db)[1]
    db.write(damage)
    again = socialgnn.run(job())
    assert (again.status, again.run) == ("published", first.run)
    assert again.written.nodes <= 1
    assert_one_whole_run(db, job())
    assert snapshot(db)[1] == indexes


def test_a_dry_run_writes_nothing(db):
    put(db)
    before = snapshot(db)
    outcome = socialgnn.run(job(), dry_run=True)
    assert outcome.status == "dry_run"
    assert outcome.metrics["recall@5"] > 0.5
    assert snapshot(db) == before


@both_tasks
def test_scoring_covers_new_nodes_and_unseen_categories_without_training(db, task):
    put(db)
    settings = job(task, nodes={"features": ["age", "city"]})
    first = socialgnn.run(settings)
    seq = state_of(db)["seq"]
    db.write(
        "CREATE (n:User {id: 1000, city: 'new'}) WITH n MATCH (m:User) WHERE m.id < 6 "
        "CREATE (n)-[:KNOWS]->(m)"
    )
    scored = socialgnn.score(settings)
    assert (scored.status, scored.nodes) == ("published", 201)
    assert "train" not in scored.seconds
    assert assert_one_whole_run(db, settings) == first.run
    assert state_of(db)["seq"] > seq
    if task is LINKS:
        best = "MATCH (:User {id: 1000})-[:PREDICTED_FRIENDS {rank: 1}]->(m) RETURN m.id"
        assert one(db, best) in range(6, 10)
    else:
        assert one(db, "MATCH (n:User {id: 1000}) RETURN n.friends_prediction") == "red"


@both_tasks
def test_a_star_scores_the_same_twice_and_in_another_order(db, task):
    def star(order):
        groups = [["red", "blue"][key % 2] for key in order]
        return network(order, [(0, key) for key in order if key], group=groups)

    put(db, star(range(201)))
    socialgnn.run(job(task))
    first = socialgnn.live_predictions(job(task))
    assert socialgnn.score(job(task)).written.nodes == 0
    db.write("MATCH (n:User) DETACH DELETE n")
    put(db, star(range(200, -1, -1)))
    assert socialgnn.score(job(task)).written.nodes == 201
    assert Same.between(socialgnn.live_predictions(job(task)), first).whole.all()
    assert_one_whole_run(db, job(task))


def test_scoring_writes_only_around_a_change(db):
    put(db, planted(600))
    socialgnn.run(job())
    db.write("MATCH (a:User {id: 0})-[:PREDICTED_FRIENDS {rank: 1}]->(b) CREATE (a)-[:KNOWS]->(b)")
    written = socialgnn.score(job()).written
    assert 10 <= written.links < 300
    assert_one_whole_run(db, job())
    assert one(db, "MATCH (a)-[:PREDICTED_FRIENDS]->(b)-[:KNOWS]-(a) RETURN count(*)") == 0

    db.write("MATCH (:User {id: 500})-[r:PREDICTED_FRIENDS]->() SET r.score = 7")
    assert socialgnn.score(job(), force=True).written.nodes == 600
    assert_one_whole_run(db, job())


def test_changed_data_is_trained_from_the_live_model_but_not_for_ever(db, monkeypatch):
    def warm_starts(settings, changed=True):
        if changed:
            db.write("MATCH (n:User) WITH max(n.id) AS top CREATE (:User {id: top + 1})")
        socialgnn.run(settings, force=True)
        return socialgnn.history(settings)[0].record.evaluation.warm_starts

    monkeypatch.setattr(live, "WARM_STARTS_IN_A_ROW", 2)
    put(db)
    brief, cold = (job(CLASSES, model={"epochs": 4, "warm_start": x}) for x in (True, False))
    assert [warm_starts(brief) for _ in range(4)] == [0, 1, 2, 0]
    assert [warm_starts(brief, changed=False), warm_starts(cold), warm_starts(cold)] == [0, 0, 0]


def test_scoring_needs_a_model_that_reads_what_the_job_does(db):
    put(db)
    with pytest.raises(InputError, match="no live model"):
        socialgnn.score(job())
    socialgnn.run(job())
    with pytest.raises(InputError, match=r"\[\[nodes\]\] has changed"):
        socialgnn.score(job(nodes={"features": ["age"]}))


def test_rollback_goes_back_and_a_second_one_undoes_it(db):
    put(db)
    first = socialgnn.run(job())
    with pytest.raises(InputError, match="no earlier run"):
        socialgnn.rollback(job())
    smaller = job(nodes={"where": "n.id < 150"}, model={"embedding_size": 8})
    second = socialgnn.run(smaller)
    assert socialgnn.rollback(smaller).run == assert_one_whole_run(db, job()) == first.run
    roles = [(past.record.id, past.role) for past in socialgnn.history(job())]
    assert roles == [(second.run, "previous"), (first.run, "live")]
    assert socialgnn.rollback(job()).run == assert_one_whole_run(db, smaller) == second.run


def test_pruning_spares_the_live_and_the_previous_run(db, monkeypatch):
    monkeypatch.setattr(store, "RUNS_KEPT", 1)
    monkeypatch.setattr(store, "RESULTS_KEPT", 1)
    put(db)
    runs = [socialgnn.run(job(), retrain=True) for _ in range(3)]
    runs += [socialgnn.run(job(), dry_run=True) for _ in range(2)]
    for kind in ("runs", "results"):
        kept = {each.name for each in (folder_of(runs[0]) / kind).iterdir()}
        assert kept == {runs[at].run for at in (1, 2, 4)}
    assert socialgnn.rollback(job()).run == runs[1].run


def test_without_its_files_a_job_retrains_and_other_commands_name_the_folder(db):
    put(db)
    before = snapshot(db)
    socialgnn.run(job())
    folder = folder_of(socialgnn.run(job(), retrain=True))
    shutil.rmtree(folder)
    for command in (socialgnn.score, socialgnn.rollback):
        with pytest.raises(InputError, match=str(folder)):
            command(job())
    assert socialgnn.run(job()).run == assert_one_whole_run(db, job())
    shutil.rmtree(folder)
    assert socialgnn.forget(job()) == 200
    assert snapshot(db) == before


def test_suggestions_are_graded_by_the_links_made_since(db):
    put(db)
    socialgnn.run(job())
    db.write("MATCH (a:User {id: 0})-[:PREDICTED_FRIENDS {rank: 1}]->(b) CREATE (a)-[:KNOWS]->(b)")
    db.write("MATCH (a:User {id: 51}), (b:User {id: 182}) CREATE (a)-[:KNOWS]->(b)")
    grades = socialgnn.run(job()).grades
    assert grades["new_links"] == 2
    assert grades["suggestions_come_true"] in (1, 2)
    assert grades["recall@5"] == grades["suggestions_come_true"] / 4
    assert socialgnn.history(job())[0].record.findings.grades == grades


def test_classes_are_graded_by_the_labels_that_arrived_and_drift_is_measured(db):
    put(db)
    settings = job(CLASSES, nodes={"features": ["age", "city"]})
    socialgnn.run(settings)
    db.write("MATCH (n:User) WHERE n.id IN [4, 9, 14] SET n.group = n.friends_prediction")
    db.write("MATCH (n:User {id: 19}) SET n.group = 'green'")
    db.write("MATCH (n:User) SET n.age = n.age + 20")
    outcome = socialgnn.score(settings, force=True)
    assert outcome.grades == {"new_labels": 4, "accuracy": 0.75}
    assert outcome.drift["feature:age"] > 1
    assert outcome.drift["feature:city"] == 0
    assert 0 <= outcome.drift["classes"] <= 1


@both_tasks
def test_retrained_embeddings_stay_where_the_live_ones_were(db, task):
    put(db, planted(400))
    socialgnn.run(job(task))
    first = socialgnn.live_predictions(job(task)).embeddings
    outcome = socialgnn.run(job(task, model={"seed": 1}))
    cosines = (socialgnn.live_predictions(job(task)).embeddings * first).sum(axis=1)
    # Two seeds give unrelated directions, with cosines near 0, unless they are aligned.
    assert cosines.mean() > 0.5
    assert outcome.drift["embeddings"] == pytest.approx(1 - cosines.mean(), abs=1e-4)
    assert socialgnn.score(job(task)).drift["embeddings"] == pytest.approx(0, abs=1e-6)


def test_ten_runs_in_one_process_keep_memory_flat(db):
    put(db, planted(500))
    sizes = []
    for seed in range(10):
        socialgnn.run(job(model={"seed": seed, "epochs": 5}), force=True)
        gc.collect()
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    assert np.min(sizes[-3:]) < np.max(sizes[:3]) + 30
