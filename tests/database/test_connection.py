from dataclasses import replace

import pytest

import socialgnn
from socialgnn import Address, DatabaseError, InputError
from socialgnn.database import connection
from socialgnn.database import extract as extraction
from socialgnn.database.connection import Database
from socialgnn.database.extract import relationships
from tests.networks import job, planted, put
from tests.proxy import dropping_proxy
from tests.stored import snapshot


def test_a_connection_that_drops_while_reading_is_retried(db, monkeypatch):
    put(db, planted(3000))
    monkeypatch.setattr(relationships, "RELATIONSHIPS_IN_PAGE", 2000)
    with dropping_proxy(db.address, 30_000, False) as (address, drops), Database(address) as flaky:
        tables = extraction.extract(flaky, job())
    assert drops
    assert tables.fingerprint() == extraction.extract(db, job()).fingerprint()


def test_a_connection_that_stays_down_fails_the_run_and_writes_nothing(db, monkeypatch):
    put(db, planted(3000))
    before = snapshot(db)
    monkeypatch.setattr(connection, "RETRY_SECONDS", 0.5)
    with (
        dropping_proxy(db.address, 30_000, True) as (address, _),
        pytest.raises(DatabaseError, match="Cannot reach Neo4j"),
    ):
        socialgnn.run(job(), address=address)
    assert snapshot(db) == before


def test_a_query_shows_the_properties_of_relationships_and_paths(db):
    db.write("CREATE ({a: 1})-[:R {b: 2}]->({c: 3})")
    rows = socialgnn.query("MATCH path = ()-[r]->() RETURN r, path")
    assert rows == [{"r": {"b": 2}, "path": [{"a": 1}, {"b": 2}, {"c": 3}]}]


def test_a_missing_database_is_named(db):
    with pytest.raises(DatabaseError, match="Check NEO4J_DATABASE"):
        Database(replace(db.address, database="nowhere"))


@pytest.mark.parametrize(
    ("uri", "message"), [("", "is empty"), ("bolt://me:secret@127.0.0.1", "holds a login")]
)
def test_a_doubtful_uri_never_selects_the_embedded_server(monkeypatch, uri, message):
    monkeypatch.setenv("NEO4J_URI", uri)
    with pytest.raises(InputError, match=message) as caught:
        Address.from_environment()
    assert "secret" not in str(caught.value)


def test_a_query_writes_only_when_allowed(db):
    with pytest.raises(InputError, match="pass --write"):
        socialgnn.query("CREATE (:Note)")
    assert socialgnn.query("CREATE (n {a: $a}) RETURN n", {"a": 1}, write=True) == [{"n": {"a": 1}}]
