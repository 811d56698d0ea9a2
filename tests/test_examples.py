"""Each task's example runs, and what Neo4j then holds is right."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

import socialgnn
from tests.networks import planted, put
from tests.stored import assert_one_whole_run, one

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["friends", "segments", "reach", "trust", "lookalikes"])
def test_an_example_about_users_learns(db, name):
    put(db, planted(400), kind="FOLLOWS")
    db.write(
        "MATCH (n:User) SET n.active = true, n.country = n.city, n.postcode = n.city, "
        "n.segment = n.group, n.interests = [n.id / 10], "
        "n.views = CASE n.group WHEN 'red' THEN 10 + n.id % 7 WHEN 'blue' THEN 5000 + n.id END"
    )
    db.write(
        "MATCH (a)-[r:FOLLOWS]->(b) SET r.since = (a.id * 7919 + b.id * 104729) % 1000 "
        "CREATE (a)-[:TRADED {number: 1, at: r.since, amount: 5, "
        "satisfied: b.id / 10 % 2 = 0}]->(b)"
    )
    outcome = socialgnn.run(EXAMPLES / f"{name}.toml")
    assert next(iter(outcome.metrics.values())) > 0.7
    assert_one_whole_run(db, socialgnn.read_job(EXAMPLES / f"{name}.toml"))


def test_digits_are_told_from_their_pixel_graphs(db):
    runpy.run_path(str(EXAMPLES / "digits.py"))["load"](400)
    job = socialgnn.read_job(EXAMPLES / "digits.toml")
    socialgnn.run(job)
    assert_one_whole_run(db, job)
    unknown = "MATCH (n:Image) WHERE n.digit IS NULL WITH n ORDER BY n.id"
    guesses = one(db, f"{unknown} RETURN collect(n.digits_prediction)")
    assert np.mean(guesses == load_digits().target[:400:5]) > 0.85
