"""Two real Dask workers, of which one is killed at work, give what one process gives."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from distributed import Client

import socialgnn
from socialgnn.differences import Same
from tests.commands import COMMAND, JOB, await_text, background, free_port, job_file, wait_for
from tests.networks import planted, put

DASK = Path(sys.executable).with_name("dask")
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
CLASSES = JOB.replace('"link_prediction"\ntop_k = 5', '"node_classification"\ntarget = "group"')
JOBS = {
    "classes": f'{CLASSES}[model]\neffort = "best"\nepochs = 40\n[tune]\nminutes = 9\ntrials = 4',
    # Long lists, so that a few hundred nodes are more than one shard.
    "links": JOB.replace("top_k = 5", "top_k = 100") + "[model]\nepochs = 6",
}


def test_trials_members_and_shards_survive_a_killed_worker(db, with_prefect, tmp_path, monkeypatch):
    put(db, planted(300))
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    monkeypatch.setenv("SOCIALGNN_DASK_ADDRESS", address)
    with ExitStack() as stack:

        def start(name, *arguments):
            return stack.enter_context(background(*arguments, log=tmp_path / f"{name}.log"))

        start("scheduler", DASK, "scheduler", "--port", port, *LOCAL)
        options = "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
        workers = {
            x: start(x, DASK, "worker", address, "--name", x, *options, *LOCAL) for x in "ab"
        }
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, 60)
        for name, pieces in ("links", [2]), ("classes", [3, 4]):
            file = job_file(tmp_path, JOBS[name].replace('"friends"', f'"{name}"'), f"{name}.toml")
            run, log = start(name, COMMAND, "run", file, "--json"), tmp_path / f"{name}.log"
            if name == "classes":
                await_text(run, log, "Handing")
                wait_for(lambda: sum(map(bool, client.processing().values())) == 2)
                workers["a"].kill()
            assert run.wait(240) == 0
            assert all(f"Handing {count} pieces" in log.read_text() for count in pieces)
            there = socialgnn.live_predictions(file)
            answer = json.loads(log.read_text().splitlines()[-1])
            socialgnn.forget(file)
            assert socialgnn.run(file).metrics == answer["metrics"]
            here = socialgnn.live_predictions(file)
            np.testing.assert_array_equal(there.embeddings, here.embeddings)
            assert Same.between(there, here).whole.all()
        assert len(client.nthreads()) == 1
