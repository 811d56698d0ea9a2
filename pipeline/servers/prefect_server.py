"""The embedded Prefect server, with its UI."""

import sys
from pathlib import Path

import httpx

from socialgnn.folders import home
from socialgnn.servers.shared import LOOPBACK, SharedServer, environment_without

USERNAME = "admin"


class EmbeddedPrefect(SharedServer):
    title = "Prefect"

    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path or home() / "prefect")

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def way_in(self) -> str:
        """The password itself stays out of terminals and their logs."""
        return f"{self.url}, as {USERNAME}:PASSWORD with the password in {self.password_file}"

    @property
    def client_settings(self) -> dict[str, str]:
        """The environment in which Prefect's client uses this server."""
        return {
            "DO_NOT_TRACK": "1",
            "PREFECT_HOME": str(self.path),
            "PREFECT_API_URL": f"{self.url}/api",
            "PREFECT_API_AUTH_STRING": f"{USERNAME}:{self.password}",
        }

    def _prepare(self) -> tuple[list[str], dict[str, str]]:
        environment = environment_without("NEO4J_", "PREFECT_") | self.client_settings
        environment |= {
            "PREFECT_SERVER_API_AUTH_STRING": environment["PREFECT_API_AUTH_STRING"],
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(self.path / "ui"),
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": self.url,
        }
        server = ["prefect", "server", "start", "--host", LOOPBACK, "--port", str(self.port)]
        return [sys.executable, "-P", "-m", *server], environment

    def _answers(self) -> bool:
        try:
            return httpx.get(f"{self.url}/api/health", trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False
