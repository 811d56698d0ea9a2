"""Running the real command in a process of its own."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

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


def processes_in(home):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd().startswith(str(home)) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=120, pause=0.01):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return answer


@contextmanager
def background(*arguments, log, **options):
    """A program whose output goes to the file `log`. Nothing that it starts outlives the block."""
    with log.open("w") as output:
        process = psutil.Popen(
            [*map(str, arguments)], stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with suppress(psutil.Error):
            process.terminate()
            process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        print(log.read_text())


def await_text(process, log, text):
    def printed():
        assert process.poll() is None
        return text in log.read_text()

    wait_for(printed)


@contextmanager
def serving(folder, *jobs):
    log = folder / "serve.log"
    with background(COMMAND, "serve", *jobs, log=log, cwd=folder) as process:
        await_text(process, log, "Serving until")
        yield process
