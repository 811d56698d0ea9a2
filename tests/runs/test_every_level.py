"""Results for lists, numbers, relationships and groups, through a real Neo4j."""

import numpy as np
import pandas as pd
import pytest

import socialgnn
from socialgnn import InputError
from tests.commands import JOB, command, job_file
from tests.networks import CLASSES, TASKS, job, network, planted, put, rich
from tests.stored import assert_one_whole_run, one, snapshot
from tests.typed import club_job, put_clubs

QUICK = {"kind": "graphsage", "epochs": 10, "embedding_size": 8}
KEYED = {"key": "key"}


@pytest.mark.parametrize("task", ["lists", "numbers", "edges", "graphs"])
def test_results_are_published_scored_graded_exported_and_forgotten(db, task, tmp_path):
    put(db, rich())
    hidden = "MATCH (n:User)-[r]->() WHERE n.id < 30"
    db.write(f"{hidden} SET n.was = coalesce(n.was, n.group), n.group = null")
    before = snapshot(db, without="friends")
    settings = job(TASKS[task], nodes={"features": ["hint"]}, relationships=KEYED, model=QUICK)
    first = socialgnn.run(settings)
    assert assert_one_whole_run(db, settings) == first.run
    assert socialgnn.run(settings).status == "unchanged"
    assert socialgnn.score(settings).written == type(first.written)()
    files = socialgnn.export(settings, tmp_path, format="csv")
    assert pd.read_csv(files[-1])["prediction"].notna().any()
    socialgnn.forget(settings)
    assert snapshot(db, without="friends") == before

    socialgnn.run(settings)
    db.write(
        "MATCH (n:User)-[r]->() WHERE n.id < 30 SET n.group = coalesce(n.group, n.was), "
        "n.tags = coalesce(n.tags, ['c']), n.views = coalesce(n.views, 7), "
        "r.close = coalesce(r.close, true)"
    )
    assert socialgnn.score(settings).grades["new_labels"] > 0
    smaller = job(
        TASKS[task], nodes={"features": ["hint"], "where": "n.id < 280"}, relationships=KEYED
    )
    assert socialgnn.score(smaller).written.swept >= 20
    assert_one_whole_run(db, smaller)
    db.write(
        "MATCH (n:User) REMOVE n.group, n.tags, n.views WITH n MATCH (n)-[r]->() REMOVE r.close"
    )
    assert "of its labels" in socialgnn.score(smaller).reasons[0]


def test_parallel_relationships_get_their_own_classes_or_a_clear_error(db):
    pairs = [(a, b) for a in range(40) for b in (a + 1, a + 2, a) for _ in range(2)]
    columns = {
        "key": [f"k{at % 2}" for at in range(len(pairs))],
        "size": [at % 2 * 100 for at in range(len(pairs))],
        "close": [None if at % 7 == 0 else at % 2 for at in range(len(pairs))],
    }
    put(db, network(range(42), pairs, columns))
    with pytest.raises(InputError, match=r"120 KNOWS relationships run parallel.*name a `key`"):
        socialgnn.run(job(TASKS["edges"]))
    settings = job(TASKS["edges"], relationships=KEYED | {"features": ["size"]})
    assert socialgnn.run(settings).written.relationships == 240
    right = "MATCH ()-[r:KNOWS]->() WHERE r.key = 'k' + r.friends_prediction RETURN count(*)"
    assert one(db, right) == 240
    db.write("MATCH ()-[r:KNOWS {size: 100}]->() REMOVE r.friends_prediction")
    assert 0 < socialgnn.run(settings).written.relationships < 240
    assert_one_whole_run(db, settings)


def test_the_type_is_predicted_from_a_graph_that_hides_it(db):
    net, chance = planted(400), np.random.default_rng(0)
    pairs = [*{*zip(net.sources, net.targets, strict=True)}]
    put(db, network(net.keys, pairs, {"lot": chance.integers(1000, size=len(pairs)).tolist()}))
    for kind, where in {
        "LIKES": "r.lot < 900 AND b.id / 10 % 2 = 0",
        "HATES": "r.lot < 900 AND b.id / 10 % 2 = 1",
        "MET": "r.lot >= 900",
        "HEADS": "r.lot % 2 = 0",
        "TAILS": "r.lot % 2 = 1",
    }.items():
        db.write(f"MATCH (a)-[r:KNOWS]->(b) WHERE {where} CREATE (a)-[:{kind} {{n: a.id}}]->(b)")

    def typed(name, types, **more):
        tables = [
            {"type": each, "directed": True, "features": ["n"]} for each in [*types, *more.values()]
        ]
        task = {"kind": "edge_classification", "types": types, **more}
        nodes = [{"label": "User", "key": "id"}]
        return socialgnn.Job(name=name, nodes=nodes, relationships=tables, task=task)

    settings = typed("friends", ["LIKES", "HATES"], type="MET")
    socialgnn.run(settings)
    assert_one_whole_run(db, settings)
    truth = "r.friends_prediction = ['LIKES', 'HATES'][b.id / 10 % 2]"
    assert one(db, f"MATCH ()-[r:MET]->(b) RETURN avg(toInteger({truth}))") > 0.85
    db.write("MATCH ()-[r:MET]->() DELETE r")
    assert "none awaits a class" in " ".join(socialgnn.run(settings, force=True).notes)
    assert_one_whole_run(db, settings)
    socialgnn.run(typed("coins", ["HEADS", "TAILS"]))
    read_back = "MATCH ()-[r:HEADS|TAILS]->() RETURN avg(toInteger(r.coins_prediction = type(r)))"
    assert one(db, read_back) < 0.58


def test_relationships_between_two_labels_are_classified(db):
    put_clubs(db)
    db.write("MATCH (u:User)-[r:JOINED]->() SET r.as = u.group")
    task = {"kind": "edge_classification", "type": "JOINED", "target": "as"}
    settings = club_job(task)
    assert socialgnn.run(settings).metrics["accuracy"] > 0.9
    assert_one_whole_run(db, settings)


def test_what_others_own_is_neither_taken_nor_deleted(db):
    put(db, rich())
    edges, graphs = (job(TASKS[x], relationships=KEYED, model=QUICK) for x in ("edges", "graphs"))
    db.write("MATCH ()-[r {key: 3}]->() SET r.friends_prediction = 1 CREATE (:GnnGroup_friends)")
    with pytest.raises(InputError, match='1 KNOWS relationships have "friends_prediction"'):
        socialgnn.run(edges)
    with pytest.raises(InputError, match="1 GnnGroup_friends nodes exist that this job did not"):
        socialgnn.run(graphs)
    db.write("MATCH (g:GnnGroup_friends) DELETE g")
    socialgnn.run(graphs)
    db.write("MATCH (g:GnnGroup_friends {key: 1}) SET g.note = 'mine'")
    db.write("MATCH (g:GnnGroup_friends {key: 2}), (u:User {id: 0}) CREATE (u)-[:PINNED]->(g)")
    socialgnn.forget(graphs)
    left = "MATCH (g:GnnGroup_friends) WITH g ORDER BY g.key RETURN collect(properties(g))"
    assert one(db, left) == [{"key": 1, "note": "mine"}, {"key": 2}]


@pytest.mark.parametrize("pooling", [{"members": "JOINED"}, {"label": "User", "pooled": True}])
def test_a_groups_embedding_is_the_mean_of_its_members(db, pooling):
    put_clubs(db, users=60)
    socialgnn.run(settings := club_job({"kind": "embedding"} | pooling, model=QUICK))
    assert_one_whole_run(db, settings)
    club = "(u:User)-[:JOINED]->(g:Club {name: '0a'})"
    match = club if "members" in pooling else "(u:User), (g:GnnGroup_friends {key: 'all'})"
    (row,) = db.read(
        f"MATCH {match} RETURN g.friends_embedding AS g, collect(u.friends_embedding) AS u"
    )
    mean = np.mean(row["u"], axis=0)
    np.testing.assert_allclose(row["g"], mean / np.linalg.norm(mean), atol=1e-5)


def test_a_job_abstains_below_its_threshold(db):
    put(db, planted())
    db.write("UNWIND range(1000, 1009) AS id CREATE (:User {id: id})")
    socialgnn.run(settings := job(CLASSES | {"threshold": 0.9}))
    assert_one_whole_run(db, settings)
    rows = db.read("MATCH (n:User) RETURN n.friends_prediction AS p, n.friends_confidence AS c")
    assert {(row["p"] is None, row["c"] < 0.9) for row in rows} == {(True, True), (False, False)}
    assert socialgnn.run(settings).status == "unchanged"


def test_check_and_signals_show_how_smooth_a_target_is(db):
    put(db, rich())
    db.write("MATCH (n:User) SET n.noise = n.id * 7919 % 101")
    assert "should help" in socialgnn.check(job(CLASSES)).facts["smoothness"]
    noise = socialgnn.check(job({"kind": "node_regression", "target": "noise"}))
    assert float(noise.facts["smoothness"].split(":")[0]) < 0.05
    signals = socialgnn.signals(job())
    links = one(db, "MATCH (:User {id: 7})--(other) RETURN count(DISTINCT other)")
    assert signals.degrees[signals.keys.get_loc(7), 7] == links


def test_explain_names_neighbours_features_and_reasons(db, tmp_path):
    put(db)
    text = JOB.replace('"link_prediction"\ntop_k = 5', '"node_classification"\ntarget = "group"')
    file = job_file(tmp_path, text.replace('"id"', '"id"\nfeatures = ["age", "city"]'))
    socialgnn.run(file)
    shown = command("explain", file, "4").stdout
    assert shown.startswith("User 4, by ")
    assert "prediction red" in shown
    assert "\nage\t" in shown
    assert "\tred\t" in shown
    with pytest.raises(InputError, match="no User of the job's subgraph has the id 999"):
        socialgnn.explain(file, 999)
    socialgnn.run(links := job(name="links"))
    stored = "MATCH (:User {id: 4})-[r:PREDICTED_LINKS {rank: 1}]->(b) RETURN r {.*, target: b.id}"
    assert socialgnn.explain(links, 4).suggestions[0].items() <= one(db, stored).items()
