"""The embedded Neo4j Community server."""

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
    """Its data lasts in `path`. The other arguments count only when this user starts it."""

    title = "Neo4j"

    def __init__(
        self,
        path: Path | None = None,
        version: str = VERSION,
        heap: str | None = None,
        settings: dict[str, str] | None = None,
    ) -> None:
        super().__init__(path or home() / "neo4j")
        self._version = version
        self._heap = [f"-Xmx{heap}"] if heap else []
        self._settings = _SETTINGS | _RELEASES[version].settings | (settings or {})

    def address(self) -> Address:
        """Waits until the server is ready."""
        self.wait()
        return Address(f"bolt://{LOOPBACK}:{self.port}", password=self.password)

    def _prepare(self) -> tuple[list[str], dict[str, str]]:
        release, conf = _RELEASES[self._version], self.path / "conf"
        jars = neo4j_jars(self._version)
        java = [str(find_java(release.javas)), *_JVM_OPTIONS, *self._heap, "-cp", str(jars / "*")]
        settings = self._settings | {"server.bolt.listen_address": f"{LOOPBACK}:{self.port}"}
        conf.mkdir(exist_ok=True)
        (conf / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        environment = environment_without("NEO4J_", "PREFECT_")
        environment |= {"NEO4J_HOME": str(self.path), "NEO4J_CONF": str(conf)}
        if not (self.path / "data/databases/system").exists():
            self._set_first_password(java, environment)
        options = [f"--home-dir={self.path}", f"--config-dir={conf}", "--console-mode"]
        return [*java, release.main_class, *options], environment

    def _set_first_password(self, java: list[str], environment: dict[str, str]) -> None:
        # `@file` keeps the password out of the list of processes.
        tool = ["org.neo4j.cli.AdminTool", "dbms", "set-initial-password", f"@{self.password_file}"]
        with self.folder.log.open("w") as log:
            if subprocess.call(java + tool, env=environment, stdout=log, stderr=log):
                raise ServerError(
                    f"Cannot set up the embedded Neo4j. See why in {self.folder.log}."
                )

    def _answers(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
