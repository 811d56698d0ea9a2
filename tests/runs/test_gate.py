"""Runs that are held back, and runs that look alike but are not."""

import random
from dataclasses import replace

import numpy as np
import pytest

import socialgnn
from socialgnn.evaluation import Estimate
from socialgnn.runs import gate
from socialgnn.tasks import supervised as classes
from tests.networks import CLASSES, job, network, planted, put
from tests.stored import assert_one_whole_run, state_of


def test_a_shrunken_subgraph_is_held_back_recorded_and_forced(db):
    put(db)
    first = socialgnn.run(job())
    db.write("MATCH (a:User)-[r:KNOWS]->() WHERE a.id < 100 DELETE r")
    seq = state_of(db)["seq"]
    for command in (socialgnn.score, socialgnn.run):
        held = command(job())
        assert held.status == "held_back"
        assert "of its relationships" in held.reasons[0]
        assert assert_one_whole_run(db, job()) == first.run
    assert state_of(db)["seq"] == seq
    latest, live = socialgnn.history(job())
    assert (latest.record.id, latest.record.findings.reasons) == (held.run, held.reasons)
    assert (latest.record.findings.status, live.last_score.status) == ("held_back", "held_back")
    assert socialgnn.run(job(), force=True).run == assert_one_whole_run(db, job())


@pytest.mark.parametrize(
    "changed", [{"gate": {"enabled": False}}, {"relationships": {"where": "r.old IS NULL"}}]
)
def test_settings_can_reset_or_turn_off_the_comparison(db, changed):
    put(db)
    socialgnn.run(job())
    db.write("MATCH (a:User)-[r:KNOWS]->() WHERE a.id < 100 DELETE r")
    assert socialgnn.run(job(**changed)).status == "published"


def test_shuffled_labels_are_held_back(db):
    net = planted(1000)
    put(db, net)
    first = socialgnn.run(job(CLASSES))
    groups = random.Random(0).sample(net.node_columns["group"], 1000)
    db.write("MATCH (n:User) SET n.group = $groups[n.id]", groups=groups)
    held = socialgnn.run(job(CLASSES))
    assert held.status == "held_back"
    assert "collapsed to guessing" in " ".join(held.reasons)
    assert assert_one_whole_run(db, job(CLASSES)) == first.run


def test_other_seeds_and_a_little_growth_are_not_held_back(db):
    put(db, planted(400))
    for seed in range(4):
        put(db, network([], [(seed, 399 - seed)]))
        assert socialgnn.run(job(model={"seed": seed})).status == "published"


@pytest.mark.parametrize(("fall", "held"), [(0.02, False), (0.03, True)])
def test_the_lift_may_fall_by_its_noise_and_no_more(db, fall, held):
    put(db, planted(60))
    socialgnn.run(job())
    live = socialgnn.history(job())[0].record

    def with_lift(mean):
        lift = {"lift": Estimate(mean=mean, error=0.01)}
        validation = live.evaluation.validation.model_copy(update=lift)
        return live.evaluation.model_copy(update={"validation": validation})

    then = live.model_copy(update={"evaluation": with_lift(0.1)})
    assert bool(gate.worse(with_lift(0.1 - fall), then)) == held


@pytest.mark.parametrize(
    ("value", "force", "reason"), [(np.nan, True, "not finite"), (0.125, False, "same embedding")]
)
def test_broken_results_are_held_back(db, monkeypatch, value, force, reason):
    put(db, planted(60))
    first, predict = socialgnn.run(job(CLASSES)), classes.predict

    def broken(*arguments):
        predictions = predict(*arguments)
        return replace(predictions, embeddings=np.full_like(predictions.embeddings, value))

    monkeypatch.setattr(classes, "predict", broken)
    held = socialgnn.run(job(CLASSES), retrain=True, force=force)
    assert held.status == "held_back"
    assert reason in held.reasons[0]
    assert assert_one_whole_run(db, job(CLASSES)) == first.run


@pytest.mark.parametrize("kind", [None, "gcn"])
def test_a_winning_baseline_is_saved_and_scored_unless_a_model_is_named(db, kind):
    net = planted(1000)
    net.node_columns["group"] = [city == "a" for city in net.node_columns["city"]]
    put(db, net)
    model = {"kind": kind, "epochs": 1, "embedding_size": 2}
    settings = job(CLASSES, nodes={"features": ["city", "age"]}, model=model)
    outcome = socialgnn.run(settings)
    assert outcome.predictor == (kind or "features_only")
    assert "features_only clearly beat" in " ".join(outcome.notes)
    scored = socialgnn.score(settings)
    assert (scored.predictor, scored.written.nodes) == (outcome.predictor, 0)


def test_vanished_labels_are_held_back(db):
    put(db, planted(400))
    first = socialgnn.run(job(CLASSES))
    db.write("MATCH (n:User) WHERE n.id >= 12 REMOVE n.group")
    assert "of its labels, from 320 to 10" in socialgnn.run(job(CLASSES)).reasons[-1]
    assert assert_one_whole_run(db, job(CLASSES)) == first.run


@pytest.mark.parametrize("spoilt", ["['red', 'blue'][n.id % 2]", "toUpper(n.group)"])
def test_a_scoring_on_labels_that_no_longer_suit_the_model_is_held_back(db, spoilt):
    put(db, planted(400))
    socialgnn.run(job(CLASSES))
    db.write(f"MATCH (n:User) WHERE n.group IS NOT NULL SET n.group = {spoilt}")
    assert "of the known labels, down from" in " ".join(socialgnn.score(job(CLASSES)).reasons)
