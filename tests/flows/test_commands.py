"""The command, in a process of its own, against a real Neo4j and a real Prefect server."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import socialgnn
from socialgnn.flows.cli import main
from tests.commands import JOB, command, job_file
from tests.networks import job, planted, put
from tests.stored import assert_one_whole_run, snapshot

STAGES = ["extract", "build", "check", "train", "predict", "gate", "save", "publish", "report"]


def test_a_job_goes_from_files_to_results_and_is_forgotten(db, with_prefect, tmp_path):
    net = planted()
    (tmp_path / "edges.csv").write_text(
        "source,target\n" + "".join(map("{},{}\n".format, net.sources, net.targets))
    )
    # A folder of the user's with our folders' names must not shadow them.
    (tmp_path / "flows").mkdir()
    for name in ("flows/__init__.py", "pipeline.py", "queries.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    job_file(tmp_path)

    def socialgnn_(*arguments, **options):
        return command(*arguments, cwd=tmp_path, **options)

    loaded = socialgnn_("load", "--edges", "edges.csv", "--label", "User", "--type", "KNOWS")
    assert loaded.stdout == f"Created 200 nodes and {len(net.sources)} relationships.\n"
    before = snapshot(db)

    ran = socialgnn_("run", "friends.toml", "--json")
    answer = json.loads(ran.stdout)
    assert (ran.returncode, answer["job"], answer["status"]) == (0, "friends", "published")
    assert (answer["run"], answer["nodes"]) == (assert_one_whole_run(db, job()), 200)
    assert answer["predictor"] in ("gcn", "graphsage")
    assert list(answer["metrics"]) == [
        "recall@5",
        "mrr@5",
        "ndcg@5",
        "auc",
        "candidate_recall",
        "coverage",
        "concentration",
    ]
    assert answer["baselines"]["popularity"]["recall@5"] < answer["metrics"]["recall@5"]
    assert Path(answer["report"]).is_file()
    assert f"Using Neo4j at {db.address}" in ran.stderr
    flow_run = with_prefect.runs()[0]
    assert flow_run["state_name"] == "Completed"
    tasks = with_prefect.tasks(flow_run)
    assert [each["name"] for each in tasks] == list(answer["seconds"])
    assert set(STAGES) <= set(answer["seconds"])
    assert {each["state_name"] for each in tasks} == {"Completed"}

    db.write("MATCH (a:User)-[r:KNOWS]->() WHERE a.id < 100 DELETE r")
    held = socialgnn_("score", "friends.toml")
    assert held.returncode == 3
    assert "Gate: The subgraph lost" in held.stdout
    assert f"{answer['run']}\tlive" in socialgnn_("history", "friends.toml").stdout

    assert socialgnn_("forget", "friends.toml", input="").returncode == 2
    assert_one_whole_run(db, job())
    assert socialgnn_("forget", "friends.toml", input="y\n").returncode == 0
    assert set(snapshot(db)[0]) < set(before[0])


@pytest.mark.parametrize(
    ("edit", "environment", "status", "message"),
    [
        (("top_k", "topk"), {}, 2, 'Did you mean "top_k"?'),
        (('"User"', '"Usr"'), {}, 2, 'Did you mean "User"?'),
        (('"id"', '"id"\nfeatures = ["agee"]'), {}, 2, 'Did you mean "age"?'),
        (('"id"', '"age"'), {}, 2, "Run: CREATE CONSTRAINT"),
        (('"id"', '"id"\nwhere = "n.age < 0 - 99"'), {}, 2, "Loosen it."),
        (("", ""), {"NEO4J_PASSWORD": "wrong"}, 1, "Check NEO4J_USERNAME and NEO4J_PASSWORD."),
        (("", ""), {"NEO4J_URI": "bolt://127.0.0.1:{}"}, 1, "Check that it is running"),
        (("", ""), {"PREFECT_API_URL": "http://127.0.0.1:{}/api"}, 1, "Check PREFECT_API_URL"),
    ],
)
@pytest.mark.usefixtures("with_prefect")
def test_a_fault_gets_one_line_with_its_remedy_and_writes_nothing(
    db, tmp_path, monkeypatch, closed_port, edit, environment, status, message
):
    put(db, planted(20))
    before = snapshot(db)
    for name, value in environment.items():
        monkeypatch.setenv(name, value.format(closed_port))
    failed = command("run", job_file(tmp_path, JOB.replace(*edit)))
    (line,) = [each for each in failed.stderr.splitlines() if not each.startswith("Using ")]
    assert (failed.returncode, failed.stdout) == (status, "")
    assert message in line
    assert snapshot(db) == before


@pytest.mark.parametrize("arguments", [["--help"], ["run", "missing.toml"]])
def test_help_and_a_bad_job_import_nothing_slow(arguments):
    launcher = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        f"import {main.__module__} as m; m.main()",
    ]
    imports = subprocess.run(launcher + arguments, capture_output=True, text=True).stderr
    names = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "socialgnn.job" in names
    assert not names & {"torch", "pandas", "numpy", "prefect", "neo4j"}


def test_users_text_stays_text_in_the_terminal(db):
    texts = ["<b>x</b>", "[red]a|b", "\x1b[2J", "=1+1"]
    shown = command("query", "UNWIND $t AS t RETURN t", "--param", f"t={json.dumps(texts)}")
    assert shown.stdout.splitlines() == ["t", "<b>x</b>", "[red]a|b", r"\x1b[2J", "=1+1"]


def test_the_demo_answers_its_questions_and_ignores_the_environment(db, tmp_path):
    shown = command("demo", cwd=tmp_path)
    assert shown.returncode == 0, shown.stderr
    for words in (
        "demo_friends: published",
        "Who should",
        "Why those",
        "What segment is",
        "Who is similar",
    ):
        assert words in shown.stdout
    assert "(no rows)" not in shown.stdout
    assert socialgnn.query("MATCH (n) RETURN count(n) AS n") == [{"n": 0}]
