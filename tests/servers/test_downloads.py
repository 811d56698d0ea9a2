"""Fetching jars from a repository on this machine, and finding Java."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from socialgnn.errors import ServerError
from socialgnn.servers import java
from socialgnn.servers.jars import fetch_jars

JAR = b"a jar" * 1000
SUMS = {"org.example:thing:1.0": hashlib.sha256(JAR).hexdigest()}


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.path.endswith(".jar"):
            return self.send_error(404)
        self.server.downloads += 1
        self.send_response(200)
        self.send_header("Content-Length", len(JAR))
        self.end_headers()
        return self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def repository(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.content, server.downloads = JAR, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("content", "message"),
    [(JAR[:100], "Cannot download"), (JAR.upper(), "wrong SHA-256")],
    ids=["cut off", "altered"],
)
def test_a_bad_download_is_never_used_and_a_good_one_is_kept(
    repository, tmp_path, content, message
):
    folder, repository.content = tmp_path / "jars", content
    with pytest.raises(ServerError, match=message):
        fetch_jars(SUMS, folder, repository.url)
    assert not list(folder.iterdir())
    repository.content, repository.downloads = JAR, 0
    for _ in range(2):
        fetch_jars(SUMS, folder, repository.url)
    assert [jar.read_bytes() for jar in folder.iterdir()] == [JAR]
    assert repository.downloads == 1


def test_java_is_installed_where_none_suits(monkeypatch):
    monkeypatch.setattr(java, "release_of", lambda _: 8)
    found = java.find_java([21])
    monkeypatch.undo()
    assert java.release_of(found) == 21
