"""Real servers for the whole suite, in a home of its own."""

import logging
import os
import re
import shutil

import pytest
from hypothesis import settings

from socialgnn.database.connection import Database
from socialgnn.flows.servers import ignore_the_environment
from socialgnn.queries import escaped
from socialgnn.servers.neo4j_server import VERSION, EmbeddedNeo4j
from socialgnn.servers.prefect_server import EmbeddedPrefect
from tests.commands import free_port
from tests.prefect_api import PrefectApi

# Graphs are tiny and servers short-lived: more threads, or Java's best compiler, only cost time.
os.environ.update(OMP_NUM_THREADS="1", JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1")
pytest.register_assert_rewrite("tests.stored")
settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--neo4j", default=VERSION, help="5.26.30 or 2026.08.1")
    parser.addoption("--cypher", choices=["5", "25"], help="the default language, on 2026")
    parser.addoption("--fault-rounds", type=int, default=4, help="how often to kill a run")
    parser.addoption("--store-format", type=int, help="write this folder of tests/formats")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    ignore_the_environment()
    os.environ["SOCIALGNN_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def new_neo4j(request):
    """Makes a server of the version and language under test."""
    language = request.config.getoption("--cypher")
    chosen = {"db.query.default_language": f"CYPHER_{language}"} if language else {}
    version = request.config.getoption("--neo4j")

    def make(path, heap="1g", **more):
        return EmbeddedNeo4j(path, version, heap, chosen | more)

    return make


@pytest.fixture(scope="session")
def neo4j_address(new_neo4j, tmp_path_factory):
    with new_neo4j(tmp_path_factory.mktemp("neo4j")) as server:
        yield server.address()


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    with EmbeddedPrefect(tmp_path_factory.mktemp("prefect")) as server:
        server.wait()
        yield server


@pytest.fixture
def with_prefect(prefect_server, monkeypatch):
    """Commands use the suite's Prefect server."""
    for name, value in prefect_server.client_settings.items():
        monkeypatch.setenv(name, value)
    api = PrefectApi(prefect_server.url, prefect_server.password)
    yield api
    for deployment in api.post("deployments/filter"):
        api.request("DELETE", f"deployments/{deployment['id']}")


@pytest.fixture
def closed_port():
    return free_port()


@pytest.fixture
def page():
    """A page in a real Chromium. `page.faults` lists its errors. It can reach no other host."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.faults = faults = []
        page.on("console", lambda each: each.type == "error" and faults.append(each.text))
        page.on("pageerror", lambda each: faults.append(str(each)))
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda each: each.abort())
        yield page
        browser.close()


@pytest.fixture
def db(neo4j_address, monkeypatch, tmp_path):
    """An empty database and an empty home, which the API and commands use."""
    monkeypatch.setenv("NEO4J_URI", neo4j_address.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_address.password)
    monkeypatch.setenv("SOCIALGNN_HOME", str(tmp_path / "home"))
    with Database(neo4j_address) as database:
        database.write("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
        for row in database.read("SHOW CONSTRAINTS YIELD name"):
            database.write(f"DROP CONSTRAINT {escaped(row['name'])}")
        for row in database.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'"):
            database.write(f"DROP INDEX {escaped(row['name'])}")
        yield database


@pytest.fixture
def said(caplog):
    """What socialgnn told the user."""
    caplog.set_level(logging.INFO, "socialgnn")
    return caplog
