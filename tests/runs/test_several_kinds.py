"""Jobs with several labels and relationship types, from Neo4j and back."""

import numpy as np
import pytest

import socialgnn
from socialgnn.database.extract import extract
from socialgnn.graph.build import build
from socialgnn.tasks.links.cuts import TEST, VALID, Cuts
from tests.networks import CLASSES, LINKS, job, network, planted, put
from tests.stored import assert_one_whole_run, one, snapshot
from tests.typed import club_job, put_clubs, put_one_telling_type, typed_job

TO_CLUBS = LINKS | {"type": "JOINED"}


def suggested(settings):
    links = socialgnn.live_predictions(settings).links()
    return set(zip(links["source"], links["target"], strict=True))


def test_the_one_telling_type_is_found_as_a_type_or_as_a_feature_and_beats_the_merged_graph(db):
    put_one_telling_type(db)
    merged, typed, described = (
        socialgnn.run(typed_job(*each), dry_run=True).metrics["accuracy"]
        for each in (
            ["ANY"],
            ["FRIEND", "CLOSE", "MESSAGED"],
            [{"type": "ANY", "features": ["of"]}],
        )
    )
    print(merged, typed, described)
    assert min(typed, described) > max(0.9, merged + 0.2)


@pytest.mark.parametrize(
    "task",
    [
        CLASSES | {"label": "User"},
        LINKS | {"type": "KNOWS"},
        TO_CLUBS,
        TO_CLUBS | {"label": "Club"},
    ],
    ids=["classes", "friends", "clubs for users", "users for clubs"],
)
def test_every_label_gets_results_and_an_index_and_is_forgotten(db, task):
    put_clubs(db)
    before, settings = snapshot(db), club_job(task)
    outcome = socialgnn.run(settings)
    assert (outcome.written.nodes, assert_one_whole_run(db, settings)) == (360, outcome.run)
    assert outcome.metrics.get("auc", outcome.metrics.get("accuracy")) > 0.9
    assert {"friends_embedding_User", "friends_embedding_Club"} <= set(snapshot(db)[1])
    if task["kind"] == "link_prediction":
        source, kind, target = settings.predicted
        wrong = (
            "MATCH (a)-[:PREDICTED_FRIENDS]->(b) "
            f"WHERE NOT (a:{source} AND b:{target}) OR EXISTS {{ (a)-[:{kind}]-(b) }} "
            "RETURN count(*)"
        )
        assert one(db, wrong) == 0
    assert socialgnn.run(settings).status == "unchanged"
    assert socialgnn.score(settings).written.nodes == 0
    db.write("MATCH (u:User {id: 0}) CREATE (u)-[:JOINED]->(:Club {name: '00'})")
    assert socialgnn.score(settings).status == "published"
    assert_one_whole_run(db, settings)
    db.write("MATCH (n:Club {name: '00'}) DETACH DELETE n")
    socialgnn.forget(settings)
    assert snapshot(db) == before


def test_a_label_that_a_job_gives_up_is_swept(db):
    put_clubs(db)
    socialgnn.run(club_job(TO_CLUBS))
    assert socialgnn.run(job()).written.swept == 60
    assert_one_whole_run(db, job())
    assert [name for name in snapshot(db)[1] if "friends" in name] == ["friends_embedding"]


def test_a_node_with_two_labels_is_written_once_and_never_suggested_to_itself(db):
    put_clubs(db)
    db.write("MATCH (n:User) WHERE n.id % 15 = 0 SET n:Club, n.name = 'user' + n.id")
    db.write("MATCH (n:User:Club)-[:KNOWS]-(u:User) WHERE u <> n MERGE (u)-[:JOINED]->(n)")
    settings = club_job(TO_CLUBS | {"top_k": 100})
    assert socialgnn.check(settings).facts["User and Club"] == "20 nodes have both labels"
    assert socialgnn.run(settings).written.nodes == 360
    assert_one_whole_run(db, settings)
    assert one(db, "MATCH (n)-[:PREDICTED_FRIENDS]->(n) RETURN count(*)") == 0
    assert one(db, "MATCH ()-[:PREDICTED_FRIENDS]->(:User:Club) RETURN count(*)") > 0
    db.write("MATCH (n:User:Club) REMOVE n:Club")
    socialgnn.score(settings, force=True)
    assert_one_whole_run(db, settings)


def test_rules_leave_exactly_the_pairs_that_are_allowed(db):
    net = planted(40)
    put(db, net)
    put(db, network([], [(0, 21), (23, 2)]), kind="BLOCKED")
    db.write("MATCH (a {id: 4}), (b {id: 25}) CREATE (b)-[:KNOWS {lapsed: true}]->(a)")
    rules = {"source_where": "n.id < $few", "target_where": "n.id % 2 = 1", "top_k": 40}
    settings = job(
        LINKS | rules | {"exclude": ["BLOCKED", "MUTED"]},
        relationships={"where": "r.lapsed IS NULL"},
        parameters={"few": 10},
    )
    assert "MUTED, so it rules nothing out" in " ".join(socialgnn.run(settings).notes)
    out = {*zip(net.sources, net.targets, strict=True), (0, 21), (23, 2), (25, 4)}
    allowed = {(a, b) for a in range(10) for b in range(1, 40, 2) if a != b}
    assert suggested(settings) == allowed - out - {(b, a) for a, b in out}
    assert_one_whole_run(db, settings)
    with pytest.raises(socialgnn.InputError, match='Did you mean "BLOCKED"'):
        socialgnn.check(job(LINKS | {"exclude": ["BLOCKD"]}))


def cuts_of(db, *others, time=None, nodes=()):
    settings = socialgnn.Job(
        name="friends",
        nodes=[{"label": "User", "key": "id", **dict(nodes)}],
        relationships=[{"type": "KNOWS", "time": time}, *others],
        task=LINKS | {"type": "KNOWS"},
    )
    return Cuts(settings, build(settings, extract(db, settings)))


def test_nothing_of_any_type_that_is_later_than_a_cut_is_in_the_graph_before_it(db):
    days = [1_700_000_000 + 86_400 * day for day in range(100)]
    chain = [(day, day + 1) for day in range(100)]
    put(db, network(range(101), chain, {"at": days}, made=[days[0], *days]))
    put(db, network([], [(0, day + 1) for day in range(100)]), kind="MET")
    put(db, network([], chain, {"ms": [each * 1000 for each in days]}), kind="WROTE")
    cuts = cuts_of(
        db, {"type": "MET"}, {"type": "WROTE", "time": "ms"}, time="at", nodes={"time": "made"}
    )
    for part, count in ((VALID, 90), (TEST, 95)):
        links = cuts.before(part).graph.links.values()
        assert [(len(each), each.event_time.max()) for each in links] == [
            (count, days[count - 1])
        ] * 3
    db.write("MATCH ()-[r:WROTE]->() SET r.ms = 2008")
    with pytest.raises(socialgnn.InputError, match="cannot be put in order"):
        cuts_of(db, {"type": "WROTE", "time": "ms"}, time="at")


def test_a_type_that_follows_from_the_predicted_one_does_not_give_it_away(db):
    put(db)
    db.write("MATCH (a)-[:KNOWS]->(b) WHERE a.id % 2 = 0 CREATE (b)-[:CLOSE]->(a)")
    friends, close = cuts_of(db, {"type": "CLOSE"}).before(VALID).graph.links.values()
    assert len(close) > 100
    assert np.isin(close.source << 32 | close.target, friends.source << 32 | friends.target).all()


def test_a_type_that_covers_the_predicted_one_gets_a_warning(db):
    put(db)
    db.write("MATCH (a)-[:KNOWS]->(b) CREATE (a)-[:SAW]->(b)")
    put(db, network([], [(key, 199 - key) for key in range(90)]), kind="SAW")
    settings = job(LINKS | {"type": "KNOWS"}).model_dump()
    settings["relationships"].append({"type": "SAW"})
    (warning,) = socialgnn.check(socialgnn.Job(**settings)).warnings
    assert warning.startswith("100% of KNOWS pairs also have SAW")


def test_the_target_is_no_feature_under_another_label_of_the_same_nodes(db):
    put_clubs(db, users=60)
    db.write("MATCH (n:User) SET n:Club, n.name = 'user' + n.id")
    settings = club_job(CLASSES | {"label": "User"}).model_dump()
    settings["nodes"][0]["features"] = ["group"]
    with pytest.raises(socialgnn.InputError, match="must not read what it predicts"):
        socialgnn.check(socialgnn.Job(**settings))
