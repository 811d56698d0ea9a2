"""The embedded servers: private, lasting, and gone when nobody needs them."""

import os
import stat
import subprocess
import sys
from ipaddress import ip_address

import httpx
import pytest

from socialgnn import Address, DatabaseError
from socialgnn.database.connection import Database
from tests.commands import command, processes_in, wait_for


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SOCIALGNN_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    for process in processes_in(tmp_path / "home"):
        process.kill()


def test_up_keeps_private_servers_until_down_and_data_lasts(home):
    assert command("query", "CREATE (:Kept {n: 7})", "--write").returncode == 0
    assert not processes_in(home)

    printed = command("up").stdout
    sockets = [
        each.laddr.ip
        for process in processes_in(home)
        for each in process.net_connections()
        if not each.raddr
    ]
    assert len(sockets) >= 2
    assert all(ip_address(each.removeprefix("::ffff:")).is_loopback for each in sockets)
    ports = {name: (home / name / "port").read_text() for name in ("neo4j", "prefect")}
    for name, port in ports.items():
        assert stat.S_IMODE((home / name / "password").stat().st_mode) == 0o600
        assert (home / name / "password").read_text() not in printed
        assert port in printed
    with pytest.raises(DatabaseError, match="refused the login"):
        Database(Address(f"bolt://127.0.0.1:{ports['neo4j']}", password="neo4j"))
    flows = f"http://127.0.0.1:{ports['prefect']}/api/flows/filter"
    assert httpx.post(flows, trust_env=False).status_code == 401

    assert command("query", "MATCH (k:Kept) RETURN k.n AS n").stdout == "n\n7\n"
    assert processes_in(home)
    command("down")
    assert not processes_in(home)


def test_a_server_stops_when_its_last_user_is_killed(home):
    user = (
        "from socialgnn.servers.neo4j_server import EmbeddedNeo4j\n"
        "with EmbeddedNeo4j() as server:\n"
        "    print(server.address(), flush=True)\n"
        "    input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", user], env=os.environ, **pipes) as process:
        assert process.stdout.readline().startswith(b"bolt://127.0.0.1")
        assert command("query", "RETURN 1").returncode == 0
        assert processes_in(home)
        process.kill()
    wait_for(lambda: not processes_in(home))
