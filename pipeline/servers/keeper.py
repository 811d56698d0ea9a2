"""The process that looks after a shared server: `python -m socialgnn.servers.keeper FOLDER CMD...`.

It starts the server, or adopts one whose keeper died, and stops it once nobody needs it. That
covers users that are killed, and so cannot stop it themselves.
"""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

_STOP_SECONDS = 120


class ServerFolder:
    """What the users of a server know about it and each other. Change it only under `gate`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.users = path / "users"
        self.kept = path / "kept"
        self.log = path / "output.log"
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.users.mkdir(exist_ok=True)
        self.gate = FileLock(path / "gate.lock")

    def process(self, role: str) -> psutil.Process | None:
        """The `server` or the `keeper`, if it is running."""
        with suppress(OSError, ValueError, psutil.Error):
            pid, directory = (self.path / f"{role}.pid").read_text().split(" ", 1)
            process = psutil.Process(int(pid))
            # A process id is given out again, as after a reboot, but not with this folder.
            if alive(process) and process.cwd() == directory == str(self.path / "run"):
                return process
        return None

    def start(self, role: str, command: list[str], environment: dict[str, str] | None) -> None:
        directory = self.path / "run"
        directory.mkdir(exist_ok=True)
        with self.log.open("a") as log:
            process = subprocess.Popen(
                command,
                env=environment,
                cwd=directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.path / f"{role}.pid").write_text(f"{process.pid} {directory}")
        threading.Thread(target=process.wait, daemon=True).start()

    def needed(self) -> bool:
        """Whether `up` keeps the server, or a living process holds the lock of a user."""
        for user in self.users.iterdir():
            try:
                with FileLock(user, blocking=False):
                    user.unlink(missing_ok=True)
            except Timeout:
                return True
        return self.kept.exists()

    def stop(self, role: str) -> None:
        if process := self.process(role):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                deadline = time.monotonic() + _STOP_SECONDS
                while alive(process):
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.02)


def alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def keep(folder: ServerFolder, command: list[str]) -> None:
    if folder.process("server") is None:
        folder.start("server", command, None)
    server = folder.process("server")
    while server and alive(server):
        time.sleep(0.3)
        try:
            with folder.gate:
                if folder.needed():
                    continue
                folder.stop("server")
                # So that nobody takes this keeper, in its last moments, for one that will stay.
                (folder.path / "keeper.pid").unlink(missing_ok=True)
                return
        except FileNotFoundError:
            # The folder was deleted from under the server.
            server.kill()


if __name__ == "__main__":
    keep(ServerFolder(Path(sys.argv[1])), sys.argv[2:])
