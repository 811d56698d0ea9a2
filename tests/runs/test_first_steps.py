"""`init`, `check` and `export`."""

import numpy as np
import pandas as pd
import pytest

import socialgnn
from socialgnn import InputError
from socialgnn.database.load import load
from socialgnn.demo_network import demo_network
from socialgnn.runs import memory
from tests.commands import command
from tests.networks import CLASSES, LINKS, job, network, planted, put
from tests.stored import assert_one_whole_run
from tests.typed import club_job, put_clubs


def test_a_drafted_job_runs_and_the_next_draft_ignores_its_results(db, tmp_path):
    load(db, demo_network(200))
    db.write(
        "MATCH (n) SET n.email = n.name + '@example.org', n.same = 1, "
        "n.`odd \"one\"` = n.id % 3, n.mixed = [1, 'a'][n.id % 2]"
    )
    path = tmp_path / "2 My Friends.toml"
    assert command("init", path).returncode == 0
    drafted = socialgnn.read_job(path)
    assert (drafted.name, drafted.key, drafted.task.kind) == ("my_friends", "id", LINKS["kind"])
    assert drafted.nodes[0].features == {
        "age": "number",
        "city": "category",
        "interests": "set",
        "name": "text",
        'odd "one"': "number",
        "segment": "category",
    }
    assert (drafted.relationships[0].directed, drafted.relationships[0].time) == (True, "since")
    assert "segment" in path.read_text().split("Likely targets")[1]
    assert socialgnn.run(path).run == assert_one_whole_run(db, drafted)
    with pytest.raises(InputError, match="exists"):
        socialgnn.init(path)
    again = socialgnn.init(tmp_path / "again.toml")
    assert (again.nodes, again.relationships) == (drafted.nodes, drafted.relationships)


def test_a_draft_covers_several_labels_and_takes_a_named_target(db, tmp_path):
    put_clubs(db)
    db.write("MATCH (n:User) SET n.label = n.group, n:Member REMOVE n.group")
    drafted = socialgnn.init(tmp_path / "job.toml")
    assert set(drafted.triples) == {("User", "KNOWS", "User"), ("User", "JOINED", "Club")}
    assert (drafted.label, drafted.task.target) == ("User", "label")
    assert socialgnn.run(drafted).metrics["accuracy"] > 0.9


def test_a_draft_needs_links_and_an_indexed_key(db, tmp_path):
    with pytest.raises(InputError, match="has no relationships"):
        socialgnn.init(tmp_path / "job.toml")
    db.write("CREATE (:P {uuid: 'a'})-[:R]->(:P {uuid: 'b'})")
    with pytest.raises(InputError, match="Run: CREATE CONSTRAINT") as caught:
        socialgnn.init(tmp_path / "job.toml")
    db.write(str(caught.value).split("Run: ")[1])
    assert socialgnn.init(tmp_path / "job.toml").key == "uuid"


def test_a_check_counts_and_warns_and_so_does_a_run(db):
    net = planted()
    groups = net.node_columns["group"]
    net.node_columns["plan"] = [each and f"{each}{at % 3}" for at, each in enumerate(groups)]
    net.node_columns["score"] = [at + 1000 * (each == "red") for at, each in enumerate(groups)]
    put(db, net)
    db.write("UNWIND range(200, 299) AS id CREATE (:User {id: id})")
    settings = job(CLASSES, nodes={"features": ["age", "city", "plan", "score"]})
    checkup = socialgnn.check(settings)
    assert checkup.facts["User"].startswith("300 nodes, 100 isolated")
    assert checkup.facts["User.age"] == "number, known for 67%"
    assert checkup.facts["classes"] == "160 nodes labelled: red 50%, blue 50%"
    assert [each.split()[0] for each in checkup.warnings if "gives the target away" in each] == [
        "User.plan",
        "User.score",
    ]
    assert "33% of User nodes have no link at all." in checkup.warnings
    assert set(checkup.warnings) <= set(socialgnn.run(settings, dry_run=True).notes)


def test_a_hub_is_named(db):
    put(db, network(range(1200), [(7, leaf) for leaf in range(1200)]))
    assert "User 7 is a hub of 1,199 links" in socialgnn.check(job()).warnings[0]


@pytest.mark.parametrize("nodes", [{}, {"where": "n.id >= 0"}])
def test_a_job_that_cannot_fit_is_refused_and_if_possible_before_reading(
    db, monkeypatch, said, nodes
):
    put(db)
    monkeypatch.setattr(memory, "limit", lambda: 1.0)
    with pytest.raises(InputError, match=r"200 nodes and 579 relationships need about 1\.\d GB"):
        socialgnn.run(job(nodes=nodes))
    assert ("Read 200 nodes" in said.text) == bool(nodes)


def test_an_export_holds_the_results_of_the_run_that_is_asked_for(db, tmp_path):
    put_clubs(db, users=60)
    settings = club_job(LINKS | {"type": "JOINED"})
    first = socialgnn.run(settings)
    saved = socialgnn.live_predictions(settings)
    socialgnn.run(settings.model_copy(update={"model": socialgnn.Model(seed=1)}), force=True)
    nodes, links = map(pd.read_parquet, socialgnn.export(settings, tmp_path / "out", run=first.run))
    assert nodes["label"].value_counts().to_dict() == {"User": 60, "Club": 12}
    np.testing.assert_array_equal(np.stack(nodes["embedding"][:60]), saved.embeddings)
    pd.testing.assert_frame_equal(links, saved.links().assign(run=first.run))
    with pytest.raises(InputError, match="exists"):
        socialgnn.export(settings, tmp_path / "out")
    with pytest.raises(InputError, match="no results of the run"):
        socialgnn.export(settings, tmp_path / "out", run="../..")


def test_a_class_like_a_formula_stays_text_in_a_spreadsheet(db, tmp_path):
    net = planted(60)
    names = {"red": "=1+1", "blue": "a|b", None: None}
    net.node_columns["group"] = [names[each] for each in net.node_columns["group"]]
    put(db, net)
    socialgnn.run(job(CLASSES))
    (path,) = socialgnn.export(job(CLASSES), tmp_path, format="csv")
    table = pd.read_csv(path)
    assert set(table["prediction"]) == {"'=1+1", "a|b"}
    assert table["embedding_63"].dtype == float


def test_a_draft_avoids_blocks_keyless_nodes_and_times_that_few_have(db, tmp_path):
    put(db, planted(60))
    put(db, network([], [(0, 31)]), kind="BLOCKED")
    db.write("CREATE (:User {age: 1.0})")
    db.write(
        "MATCH (a)-[r:KNOWS]->() SET r.stamp_time = 1700000000 + a.id, r.loaded = date(), "
        "r.createdAgain = CASE WHEN a.id < 5 THEN date() + duration({days: a.id}) END"
    )
    drafted = socialgnn.init(tmp_path / "job.toml")
    (links,) = drafted.relationships
    assert (links.time, drafted.task.exclude) == ("stamp_time", ["BLOCKED"])
    assert socialgnn.check(drafted).facts["User"].startswith("60 nodes")
