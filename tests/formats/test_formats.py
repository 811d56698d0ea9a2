"""What each released format stored still opens. Never change a folder here: add one.

To add one: `pytest tests/formats --store-format N`, at the commit that is released.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialgnn
from socialgnn.database.schema import identify
from socialgnn.runs.store import Store
from tests.networks import TASKS, job, put, rich
from tests.stored import assert_one_whole_run

HERE = Path(__file__).parent
SMALL = {
    "nodes": {"features": ["age", "city"]},
    "relationships": {"key": "key"},
    "model": {"embedding_size": 4, "width": 8, "layers": 1, "epochs": 12},
}
JOBS = [job(task, name, **SMALL) for name, task in TASKS.items()]


def folder_of(db, settings):
    return Store(identify(db).id, settings.name).path


def store(db, target):
    for settings in JOBS:
        socialgnn.run(settings)
        without = shutil.ignore_patterns("reports")
        shutil.copytree(folder_of(db, settings), target / settings.name, ignore=without)
    records = db.read(
        "MATCH (job:GnnJob)-[:RAN]->(run) "
        "RETURN properties(job) AS job, run {.*, read_at: toString(run.read_at)} AS run"
    )
    (target / "records.json").write_text(json.dumps(records, indent=1))


@pytest.mark.parametrize("version", [1])
def test_a_stored_job_is_listed_scored_and_retrained(db, request, version):
    put(db, rich(100))
    stored = HERE / str(version)
    if request.config.getoption("--store-format") == version:
        store(db, stored)
        for settings in JOBS:
            socialgnn.forget(settings)
    db.write(
        "UNWIND $records AS each CREATE (job:GnnJob)-[:RAN]->(run:GnnRun) "
        "SET job = each.job, run = each.run, run.read_at = datetime(each.run.read_at), "
        "job.trained_read_at = 0, job.results_read_at = 0",
        records=json.loads((stored / "records.json").read_text()),
    )
    for settings in JOBS:
        shutil.copytree(stored / settings.name, folder_of(db, settings))
        (past,), then = socialgnn.history(settings), socialgnn.live_predictions(settings)
        assert socialgnn.score(settings).run == assert_one_whole_run(db, settings) == past.record.id
        now = socialgnn.live_predictions(settings)
        np.testing.assert_allclose(now.embeddings, then.embeddings, atol=1e-4)
        if now.lists:
            np.testing.assert_allclose(now.lists.scores, then.lists.scores, atol=1e-3)
        pd.testing.assert_frame_equal(
            now.judged.values, then.judged.values, atol=1e-3, check_names=False
        )
        socialgnn.run(settings, force=True)
        assert socialgnn.rollback(settings).run == past.record.id
        socialgnn.forget(settings)


def test_a_newer_format_is_refused(db):
    put(db, rich(20))
    socialgnn.run(JOBS[0])
    (path,) = folder_of(db, JOBS[0]).rglob("model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 999}))
    with pytest.raises(socialgnn.InputError, match=r"format 999.*Upgrade socialgnn"):
        socialgnn.score(JOBS[0])
    db.write("MATCH (job:GnnJob) SET job.format = 999")
    with pytest.raises(socialgnn.InputError, match=r"format 999.*Upgrade socialgnn"):
        socialgnn.history(JOBS[0])
