"""The embedded Neo4j Community server."""

import os
import socket
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from socialgnn.address import Address
from socialgnn.errors import ServerError
from socialgnn.folders import home
from socialgnn.servers.jars import neo4j_jars
from socialgnn.servers.java import find_java
from socialgnn.servers.shared import LOOPBACK, SharedServer, environment_without

VERSION = "5.26.30"


@dataclass(frozen=True)
class _Release:
    main_class: str
    javas: tuple[int, ...]
    settings: dict[str, str] = field(default_factory=dict)


_RELEASES = {
    VERSION: _Release("org.neo4j.server.CommunityEntryPoint", (17, 21)),
    "2026.08.1": _Release(
        "org.neo4j.server.Neo4jCommunity",
        (21, 25),
        # Fleet discovery would broadcast on the network.
        {"dbms.fleet_manager.enabled": "false", "server.fleet_discovery.enabled": "false"},
    ),
}
_SETTINGS = {
    "server.default_listen_address": LOOPBACK,
    "server.http.enabled": "false",
    "server.https.enabled": "false",
    "server.bolt.telemetry.enabled": "false",
    "dbms.security.auth_enabled": "true",
    "dbms.usage_report.enabled": "false",
    # Without a folder of its own, LOAD CSV could read any file of the user's.
    "server.directories.import": "import",
    # These logs serve backups and clusters, and would take gigabytes.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "1 files",
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
}
_JVM_OPTIONS = [
    *(
        f"--add-opens=java.base/{each}=ALL-UNNAMED"
        for each in ("java.nio", "java.io", "sun.nio.ch")
    ),
    "--add-modules=jdk.incubator.vector",
    "-XX:+UseParallelGC",
    "-Dfile.encoding=UTF-8",
]


class EmbeddedNeo4j(SharedServer):
    """Its data lasts in `path`. The other arguments count only when this user starts it.

    `plugins` is a folder of jars.
    """

    title = "Neo4j"

    def __init__(
        self,
        path: Path | None = None,
        version: str = VERSION,
        heap: str | None = None,
        settings: dict[str, str] | None = None,
        plugins: Path | None = None,
    ) -> None:
        super().__init__(path or home() / "neo4j")
        self._version = version
        self._heap = [f"-Xmx{heap}"] if heap else []
        self._settings = _SETTINGS | _RELEASES[version].settings | (settings or {})
        self._plugins = [plugins] if plugins else []
        if plugins:
            self._settings["server.directories.plugins"] = plugins.as_posix()

    def address(self) -> Address:
        """Waits until the server is ready."""
        self.wait()
        return Address(f"bolt://{LOOPBACK}:{self.port}", password=self.password)

    def administer(self, *arguments: str) -> None:
        """Run a neo4j-admin command, while the server is stopped."""
        command = [*self._java(), "org.neo4j.cli.AdminTool", *arguments]
        environment = self._configure(self._settings)
        with self.folder.log.open("w") as log:
            if subprocess.call(command, env=environment, cwd=self.path, stdout=log, stderr=log):
                raise ServerError(
                    f"Cannot set up the embedded Neo4j. See why in {self.folder.log}."
                )

    def _prepare(self) -> tuple[list[str], dict[str, str]]:
        if not (self.path / "data/databases/system").exists():
            # `@file` keeps the password out of the list of processes.
            self.administer("dbms", "set-initial-password", f"@{self.password_file}")
        bolt = {"server.bolt.listen_address": f"{LOOPBACK}:{self.port}"}
        environment = self._configure(self._settings | bolt)
        folders = [f"--home-dir={self.path}", f"--config-dir={environment['NEO4J_CONF']}"]
        main_class = _RELEASES[self._version].main_class
        return [*self._java(), main_class, *folders, "--console-mode"], environment

    def _java(self) -> list[str]:
        java = find_java(_RELEASES[self._version].javas)
        jars = [str(each / "*") for each in (neo4j_jars(self._version), *self._plugins)]
        return [str(java), *_JVM_OPTIONS, *self._heap, "-cp", os.pathsep.join(jars)]

    def _configure(self, settings: dict[str, str]) -> dict[str, str]:
        """Write the settings, and return the environment that leads Neo4j to them."""
        conf = self.path / "conf"
        conf.mkdir(exist_ok=True)
        (conf / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        ours = {"NEO4J_HOME": str(self.path), "NEO4J_CONF": str(conf)}
        return environment_without("NEO4J_", "PREFECT_") | ours

    def _answers(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
