"""Real commands on a real server, killed, paused and raced. `--fault-rounds` sets the kills."""

import json
import random
import signal
import subprocess
import sys
import time

import pytest

import socialgnn
from socialgnn.database.connection import Database
from socialgnn.database.records import job_state
from tests.commands import job_file, wait_for
from tests.networks import job, planted, put
from tests.stored import assert_one_whole_run, snapshot, state_of

pytestmark = pytest.mark.usefixtures("with_prefect")

# The real command, with batches so small that a publish has many moments at which to be cut.
IN_SMALL_BATCHES = """
import sys
from socialgnn.database import connection, node_writer
from socialgnn.flows.cli import main
node_writer.BATCH_EFFORT, connection.RETRY_SECONDS = 30, 2
sys.exit(main())
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a run that retrains. None outlives the test."""
    monkeypatch.setenv("SOCIALGNN_LEASE_SECONDS", "5")
    path, started = job_file(tmp_path), []

    def start_one():
        arguments = [sys.executable, "-c", IN_SMALL_BATCHES, "run", path, "--force", "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(arguments, text=True, **pipes))
        return started[-1]

    yield start_one
    for process in started:
        with process:
            process.kill()


def await_publishing(db, process):
    def begun():
        assert process.poll() is None, process.communicate()
        return job_state(db, "friends").state == "publishing"

    wait_for(begun)


def await_mixture(db, process):
    """Until the nodes hold the results of two runs."""
    await_publishing(db, process)
    wait_for(lambda: len(db.read("MATCH (n:User) RETURN DISTINCT n.friends_run")) == 2)


def test_a_run_killed_at_any_moment_is_put_right_by_the_next_command(db, start, request):
    put(db, planted(400))
    theirs, chance = snapshot(db, without="friends"), random.Random(0)
    began, first = time.monotonic(), start()
    await_publishing(db, first)
    publishing = time.monotonic()
    wait_for(lambda: job_state(db, "friends").state == "complete")
    publish_seconds = time.monotonic() - publishing
    assert first.wait() == 0
    run_seconds, cut_short = time.monotonic() - began, 0
    rounds = request.config.getoption("--fault-rounds")
    for round_ in range(rounds):
        process = start()
        # Publishing is a small part of a run, so every other kill is aimed at it.
        if round_ % 2:
            time.sleep(chance.uniform(0, run_seconds))
        else:
            await_publishing(db, process)
            time.sleep(chance.uniform(0, publish_seconds) * round_ / rounds)
        process.kill()
        process.wait()
        cut_short += state_of(db)["state"] == "publishing"
        chance.choice([socialgnn.run, socialgnn.score, socialgnn.history])(job())
        assert_one_whole_run(db, job())
        assert snapshot(db, without="friends") == theirs
    print(f"{cut_short} of {rounds} kills cut a publish short")
    assert cut_short


def test_two_runs_at_once_leave_one_runs_results(db, start):
    put(db, planted(400))
    theirs = snapshot(db, without="friends")
    outcomes = [json.loads(each.communicate()[0]) for each in (start(), start())]
    assert {each["status"] for each in outcomes} <= {"published", "superseded"}
    assert assert_one_whole_run(db, job()) == socialgnn.history(job())[0].record.id
    assert snapshot(db, without="friends") == theirs


def test_a_run_paused_past_its_lease_writes_nothing_more(db, start):
    put(db, planted(400))
    theirs = snapshot(db, without="friends")
    socialgnn.run(job())
    paused = start()
    await_mixture(db, paused)
    paused.send_signal(signal.SIGSTOP)
    newer = socialgnn.run(job(model={"seed": 1}), force=True)
    everything = snapshot(db)
    paused.send_signal(signal.SIGCONT)
    assert "Another process took over" in paused.communicate()[1].splitlines()[-1]
    assert paused.returncode == 1
    assert snapshot(db) == everything
    assert assert_one_whole_run(db, job()) == newer.run
    assert snapshot(db, without="friends") == theirs


def test_neo4j_killed_during_a_publish(new_neo4j, start, tmp_path, monkeypatch):
    monkeypatch.setenv("SOCIALGNN_HOME", str(tmp_path / "home"))
    with new_neo4j(tmp_path / "neo4j") as server, Database(server.address()) as db:
        monkeypatch.setenv("NEO4J_URI", db.address.uri)
        monkeypatch.setenv("NEO4J_PASSWORD", db.address.password)
        put(db, planted(400))
        theirs, first = snapshot(db, without="friends"), socialgnn.run(job())
        process = start()
        await_mixture(db, process)
        server.folder.process("server").kill()
        errors = process.communicate()[1]
    assert process.returncode == 1
    assert "Cannot reach Neo4j" in errors.splitlines()[-1]
    assert "Traceback" not in errors
    with new_neo4j(tmp_path / "neo4j") as server, Database(server.address()) as db:
        assert state_of(db)["state"] == "publishing"
        socialgnn.history(job(), address=db.address)
        assert assert_one_whole_run(db, job()) != first.run
        assert snapshot(db, without="friends") == theirs
