"""A job on a real process worker, with its password in a Secret block."""

import json
import subprocess
import sys

from tests.commands import background, command, job_file, wait_for
from tests.networks import job, planted, put
from tests.proxy import dropping_proxy
from tests.stored import assert_one_whole_run

PREFECT = [sys.executable, "-m", "prefect"]
SAVE_SECRET = "from prefect.blocks.system import Secret; Secret(value=input()).save('graph')"


def test_a_worker_runs_a_deployed_job_and_waits_for_neo4j(
    db, with_prefect, tmp_path, monkeypatch, closed_port
):
    prefect, file, password = with_prefect, job_file(tmp_path), db.address.password
    put(db, planted())
    subprocess.run([sys.executable, "-c", SAVE_SECRET], input=password, text=True, check=True)
    subprocess.run([*PREFECT, "work-pool", "create", "nightly", "--type", "process"], check=True)
    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{closed_port}")
    monkeypatch.setenv("SOCIALGNN_PASSWORD_BLOCK", "graph")
    assert 'Did you mean "nightly"?' in command("deploy", file, "--pool", "nighly").stderr
    assert command("deploy", file, "--pool", "nightly").returncode == 0
    assert password not in json.dumps(prefect.deployment("friends"))

    for name in ("NEO4J_URI", "NEO4J_PASSWORD", "SOCIALGNN_PASSWORD_BLOCK"):
        monkeypatch.delenv(name)
    run = prefect.start("friends")
    worker = [*PREFECT, "worker", "start", "--pool", "nightly"]
    with background(*worker, log=tmp_path / "worker.log", cwd=tmp_path):
        wait_for(lambda: "Trying again" in prefect.logs(run), pause=0.2)
        with dropping_proxy(db.address, float("inf"), False, closed_port):
            assert prefect.ended(run)["name"] == "Completed"
    assert_one_whole_run(db, job())
    assert prefect.await_tasks(run, 9) == ["COMPLETED"] * 9
    assert password not in prefect.logs(run)
