"""Served runs that go wrong while nobody watches."""

import time
from contextlib import contextmanager

import neo4j
import pytest

import socialgnn
from socialgnn.database.records import job_state
from tests.commands import JOB, command, job_file, serving, wait_for
from tests.networks import job, planted, put
from tests.stored import assert_one_whole_run, one, state_of

# For the signal to reach a run that is waiting on Neo4j, where nothing shows that it has.
SIGNAL_SECONDS = 5


@contextmanager
def stalled_publish(db, prefect):
    """Starts a run, whose publishing waits for a lock until the block ends."""
    with (
        neo4j.GraphDatabase.driver(
            db.address.uri, auth=("neo4j", db.address.password), telemetry_disabled=True
        ) as driver,
        driver.session() as session,
        session.begin_transaction() as transaction,
    ):
        transaction.run("MATCH (n:User {id: 100}) SET n.held = true").consume()
        run = prefect.start("friends", force=True)
        wait_for(lambda: job_state(db, "friends").state == "publishing", pause=0.1)
        yield run
        transaction.rollback()


def test_held_back_cancelled_and_broken_runs_end_as_they_should(db, with_prefect, tmp_path):
    prefect = with_prefect
    put(db, planted())
    first = socialgnn.run(job())
    unknown = JOB.replace("friends", "unknown").replace("User", "Usr")
    files = [job_file(tmp_path, text, f"{at}.toml") for at, text in enumerate(["[", unknown, JOB])]
    with serving(tmp_path, *files) as process:
        assert f"Left out: {files[0]}" in (tmp_path / "serve.log").read_text()
        bad = prefect.start("unknown")
        with stalled_publish(db, prefect) as run:
            prefect.post(f"flow_runs/{run['id']}/set_state", state={"type": "CANCELLING"})
            time.sleep(SIGNAL_SECONDS)
        assert prefect.ended(run)["name"] == "Cancelled"
        assert assert_one_whole_run(db, job()) != first.run
        assert prefect.await_tasks(run, 8)[-1] == "CRASHED"
        assert 'Did you mean "User"?' in prefect.ended(bad)["message"]
        assert prefect.await_tasks(bad, 1) == ["FAILED"]

        assert prefect.ended(prefect.start("friends-rollback"))["name"] == "Completed"
        assert assert_one_whole_run(db, job()) == first.run

        db.write("MATCH (a:User)-[r:KNOWS]->() WHERE a.id < 100 DELETE r")
        held = prefect.ended(prefect.start("friends-score"))
        assert (held["type"], held["name"]) == ("FAILED", "HeldBack")
        assert "The subgraph lost" in held["message"]
        wanted = {"event": {"name": ["socialgnn.run.held-back"]}}
        (event, *_) = wait_for(lambda: prefect.post("events/filter", filter=wanted)["events"])
        assert event["resource"]["prefect.resource.name"] == "friends"
        assert "The subgraph lost" in event["payload"]["reasons"][0]

        with stalled_publish(db, prefect) as run:
            process.terminate()
            time.sleep(SIGNAL_SECONDS)
        assert process.wait(60) == 0
        assert prefect.ended(run)["name"] == "Cancelled"
        assert assert_one_whole_run(db, job()) != first.run


def test_a_killed_run_is_marked_and_finished_when_serving_resumes(
    db, with_prefect, tmp_path, monkeypatch
):
    prefect, file = with_prefect, job_file(tmp_path)
    monkeypatch.setenv("SOCIALGNN_LEASE_SECONDS", "3")
    put(db, planted())
    with serving(tmp_path, file) as process, stalled_publish(db, prefect) as run:
        for each in [process, *process.children(recursive=True)]:
            each.kill()
    assert prefect.runs("friends")[0]["state_name"] == "Running"
    with serving(tmp_path, file):
        assert prefect.ended(run)["name"] == "Crashed"
        assert "RUNNING" not in [each["state_type"] for each in prefect.tasks(run)]
        wait_for(lambda: state_of(db)["state"] == "complete", pause=0.1)
        assert_one_whole_run(db, job())
        assert "nothing has changed" in prefect.ended(prefect.start("friends"))["message"]
    assert one(db, "MATCH (run:GnnRun) RETURN count(run)") == 1


@pytest.mark.parametrize("name", ["serve", "deploy"])
def test_without_one_usable_job_nothing_starts(tmp_path, name):
    refused = command(name, job_file(tmp_path, "["), *["--pool", "any"] * (name == "deploy"))
    assert refused.returncode == 2
    assert refused.stderr.count("\n") == 1
