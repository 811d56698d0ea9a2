"""docker-compose.yml without a Docker engine: parsed by Compose, and its commands run directly."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from socialgnn.servers import conda
from tests.commands import await_text, background, free_port, job_file, wait_for
from tests.networks import job, planted, put
from tests.prefect_api import PrefectApi
from tests.stored import assert_one_whole_run

ROOT = Path(__file__).parents[2]
PASSWORDS = {"NEO4J_PASSWORD": "one", "POSTGRES_PASSWORD": "t@w/o:%", "PREFECT_PASSWORD": "three"}
# PostgreSQL refuses to run as root.
UNPRIVILEGED = {"user": "nobody"} if os.geteuid() == 0 else {}


@pytest.fixture(scope="module")
def programs():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        conda.install(Path(folder), "docker-compose", "postgresql 17.*")
        yield Path(folder)


def configuration(programs, passwords):
    compose = next(each for each in programs.rglob("docker-compose") if each.is_file())
    return subprocess.run(
        [compose, "--env-file", os.devnull, "config", "--format", "json"],
        env=passwords,
        cwd=ROOT,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("name", PASSWORDS)
def test_no_password_has_a_default(programs, name):
    refused = configuration(programs, PASSWORDS | {name: ""})
    assert refused.returncode
    assert f"set {name} in .env" in refused.stderr


def test_services_are_pinned_checked_and_private(programs):
    services = json.loads(configuration(programs, PASSWORDS).stdout)["services"]
    dockerfile = (ROOT / "Dockerfile").read_text()
    images = [each["image"] for each in services.values() if "build" not in each]
    images += re.findall(r"^FROM (\S+)", dockerfile, re.M)
    assert all(re.search(r":\d+\.\d+", each) for each in images)
    assert all(each["healthcheck"]["test"] for each in services.values())
    ports = [port for each in services.values() for port in each.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert re.findall(r"^USER (\S+)", dockerfile, re.M) == ["10001"]


def test_the_runner_and_prefect_on_postgresql_run_a_job(programs, db, tmp_path):
    passwords = PASSWORDS | {"NEO4J_PASSWORD": db.address.password}
    text, ports = configuration(programs, passwords).stdout, (free_port(), free_port())
    for there, here in {
        "bolt://neo4j:7687": db.address.uri,
        "//prefect:": "//127.0.0.1:",
        'HOST": "postgres"': 'HOST": "127.0.0.1"',
        "0.0.0.0": "127.0.0.1",
        ":4200": f":{ports[0]}",
        '"4200"': f'"{ports[0]}"',
        '"5432"': f'"{ports[1]}"',
        "/home/socialgnn": str(tmp_path),
        "/jobs/": f"{tmp_path}/",
        "$$": "$",
    }.items():
        text = text.replace(there, here)
    services = json.loads(text)["services"]
    # What the Dockerfile sets.
    image = {
        "PATH": f"{Path(sys.executable).parent}:{programs}/bin:{os.defpath}",
        "HOME": str(tmp_path),
        "SOCIALGNN_HOME": os.environ["SOCIALGNN_HOME"],
        "DO_NOT_TRACK": "1",
    }

    def start(name):
        environment = image | services[name]["environment"]
        return background(*services[name]["command"], log=tmp_path / name, env=environment)

    def healthy(name):
        kind, *check = services[name]["healthcheck"]["test"]
        check = ["sh", "-c", *check] if kind == "CMD-SHELL" else check
        return subprocess.run(check, env=image, capture_output=True).returncode == 0

    put(db, planted())
    job_file(tmp_path)
    with postgres(programs, services["postgres"]["environment"], ports[1], tmp_path):
        wait_for(lambda: healthy("postgres"), pause=0.2)
        with start("prefect"):
            wait_for(lambda: healthy("prefect"), pause=1)
            assert not healthy("runner")
            with start("runner") as runner:
                await_text(runner, tmp_path / "runner", "Serving until")
                prefect = PrefectApi(f"http://127.0.0.1:{ports[0]}", PASSWORDS["PREFECT_PASSWORD"])
                assert prefect.ended(prefect.start("friends"))["name"] == "Completed"
                wait_for(lambda: healthy("runner"), pause=0.2)
    assert_one_whole_run(db, job())
    assert not list(tmp_path.rglob("prefect.db"))


def postgres(programs, settings, port, logs):
    """As the official image sets it up from these settings."""
    folder, user = programs / "cluster", settings["POSTGRES_USER"]
    folder.mkdir()
    (folder / "password").write_text(settings["POSTGRES_PASSWORD"])
    if UNPRIVILEGED:
        shutil.chown(folder, **UNPRIVILEGED)
    options = {"cwd": folder, **UNPRIVILEGED}
    server = [programs / "bin/postgres", "-D", "data"]
    initdb = [programs / "bin/initdb", "data", "-U", user, "--pwfile=password", "--no-sync"]
    subprocess.run([*initdb, "--auth=scram-sha-256", "--encoding=UTF8"], check=True, **options)
    create = f"CREATE DATABASE {settings['POSTGRES_DB']}"
    single = [server[0], "--single", *server[1:], "postgres"]
    subprocess.run(single, input=create, text=True, check=True, **options)
    listening = ["-h", "127.0.0.1", "-p", port, "-k", ""]
    return background(*server, *listening, log=logs / "postgres", **options)
