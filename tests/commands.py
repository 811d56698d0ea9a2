"""Running the real command in a process of its own."""

import subprocess
import sys
import time
from pathlib import Path

import httpx

COMMAND = str(Path(sys.executable).with_name("socialgnn"))
JOB = """
name = "friends"
[[nodes]]
label = "User"
key = "id"
[[relationships]]
type = "KNOWS"
[task]
kind = "link_prediction"
top_k = 5
"""


def command(*arguments, **options):
    return subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )


def job_file(folder, text=JOB, name="friends.toml"):
    (folder / name).write_text(text)
    return folder / name


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return answer


def ask_prefect(server, path, **body):
    login = "admin", server.password
    answer = httpx.post(f"{server.url}/api/{path}", json=body, auth=login, trust_env=False)
    return answer.raise_for_status().json()


def prefect_runs(server, of=None):
    """Flow runs, the latest first, or else the task runs of one, in order."""
    if of is None:
        return ask_prefect(server, "flow_runs/filter", sort="START_TIME_DESC")
    chosen = {"id": {"any_": [of["id"]]}}
    return ask_prefect(server, "task_runs/filter", flow_runs=chosen, sort="EXPECTED_START_TIME_ASC")
