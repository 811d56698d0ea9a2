"""A server that commands share, and that stops when its last user leaves or dies."""

import os
import secrets
import socket
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock

from socialgnn.errors import ServerError
from socialgnn.progress import progress
from socialgnn.servers import keeper

LOOPBACK = "127.0.0.1"
_START_SECONDS = 300


class SharedServer(ABC):
    """Entering starts the server if need be, and does not wait: call `wait` before using it."""

    title: str

    def __init__(self, path: Path) -> None:
        self.folder = keeper.ServerFolder(path.resolve())
        self.path = self.folder.path
        self._ticket = FileLock(self.folder.users / secrets.token_hex(8), thread_local=False)

    @abstractmethod
    def _prepare(self) -> tuple[list[str], dict[str, str]]:
        """Install and configure the server, and return its command and environment."""

    @abstractmethod
    def _answers(self) -> bool:
        """Whether the server is ready."""

    @property
    def port(self) -> int:
        return int((self.path / "port").read_text())

    @property
    def password_file(self) -> Path:
        return self.path / "password"

    @property
    def password(self) -> str:
        return self.password_file.read_text().strip()

    def __enter__(self) -> Self:
        with self.folder.gate:
            self._ticket.acquire()
            try:
                self._ensure_running()
            except BaseException:
                self._ticket.release()
                raise
        return self

    def __exit__(self, *_: object) -> None:
        with self.folder.gate:
            self._ticket.release()
            self._stop_unless_needed()

    def wait(self) -> None:
        if self._answers():
            return
        deadline = time.monotonic() + _START_SECONDS
        with progress(f"Starting {self.title}", None):
            while not self._answers():
                if not self.folder.process("server") or time.monotonic() > deadline:
                    raise ServerError(
                        f"The embedded {self.title} did not start. See why in {self.folder.log}."
                    )
                time.sleep(0.05)

    def keep_running(self) -> None:
        """Keep the server up after its users have left, until `let_stop`."""
        self.folder.kept.touch()

    def let_stop(self) -> bool:
        """Stop the server. Returns False if it is in use: it then stops after its last user."""
        with self.folder.gate:
            self.folder.kept.unlink(missing_ok=True)
            return self._stop_unless_needed()

    def _ensure_running(self) -> None:
        command: list[str] = []
        environment = None
        if not self.folder.process("server"):
            self.folder.stop("keeper")
            # `up` kept a server that has since died, and did not ask for this one.
            self.folder.kept.unlink(missing_ok=True)
            self._choose_port()
            if not self.password_file.exists():
                self._choose_password()
            command, environment = self._prepare()
            self.folder.log.write_text("")
        if not self.folder.process("keeper"):
            launcher = [sys.executable, "-P", "-m", keeper.__name__, str(self.path)]
            self.folder.start("keeper", launcher + command, environment)
            while self.folder.process("keeper") and not self.folder.process("server"):
                time.sleep(0.01)

    def _stop_unless_needed(self) -> bool:
        if self.folder.needed():
            return False
        self.folder.stop("server")
        self.folder.stop("keeper")
        return True

    def _choose_port(self) -> None:
        """The last port if it is free, so that applications find the server again."""
        for port in (self.port if (self.path / "port").exists() else 0, 0):
            with suppress(OSError), socket.create_server((LOOPBACK, port)) as probe:
                self._write_private("port", str(probe.getsockname()[1]))
                return
        raise ServerError(f"No port on {LOOPBACK} is free for the embedded {self.title}.")

    def _choose_password(self) -> None:
        self._write_private(self.password_file.name, secrets.token_hex(16))

    def _write_private(self, name: str, text: str) -> None:
        partial = self.path / f"{name}.partial"
        partial.touch(mode=0o600)
        partial.write_text(text)
        partial.replace(self.path / name)


def environment_without(*prefixes: str) -> dict[str, str]:
    """This process's environment, less the settings meant for somebody's own server."""
    return {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
