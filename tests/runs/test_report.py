"""What the report says, and that it is there whatever became of the run."""

import errno
import html
import re
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialgnn
from socialgnn import diagnostics
from socialgnn.database.connection import Database
from socialgnn.queries import literal
from tests.networks import CLASSES, LINKS, job, network, planted, put
from tests.stored import assert_one_whole_run


def source(outcome):
    return Path(outcome.report).read_text()


def plot_texts(outcome, key):
    image = re.search(rf'id="{key}".*?base64,([^"]+)', source(outcome), re.S)[1]
    return set(ElementTree.fromstring(b64decode(image)).itertext())


def test_the_verdict_follows_the_run(db):
    put(db)
    first = socialgnn.run(job())
    metric = first.metrics["recall@5"]
    best = max(each["recall@5"] for each in first.baselines.values())
    assert "friends: Published" in source(first)
    assert f"recall@5 {metric:.3f}, against {best:.3f}" in source(first)
    assert f"({metric / best - 1:+.0%})" in html.unescape(source(first))
    plots = re.findall(r'<figure id="(\w+)"', source(first))
    assert " ".join(plots) == (
        "training ranker calibration degree embeddings neighbourhood trend time"
    )
    assert socialgnn.run(job()).report == first.report
    assert "Nothing was trained" in source(socialgnn.score(job()))

    db.write("MATCH (a:User)-[r:KNOWS]->() WHERE a.id < 100 DELETE r")
    held = socialgnn.run(job())
    assert "friends: Held back" in source(held)
    assert held.reasons[0] in source(held)
    assert f"The run that was live had {metric:.3f}" in source(held)
    assert "held back" in plot_texts(held, "trend")
    assert "friends: A dry run" in source(socialgnn.run(job(), dry_run=True))


@pytest.mark.parametrize("task", [LINKS, CLASSES], ids=["links", "classes"])
def test_awkward_keys_stay_text_and_the_cypher_runs_as_it_stands(db, task):
    net = planted(60)
    keys = [f"<i>\\u0022'\"$\x01{key}" for key in net.keys]
    pairs = [(keys[a], keys[b]) for a, b in zip(net.sources, net.targets, strict=True)]
    groups = [each and f"${each}^<b>$" for each in net.node_columns["group"]]
    put(db, network(keys, pairs, group=groups))
    outcome = socialgnn.run(job(task))
    assert not re.search("<i>|<b>", source(outcome))
    if task is CLASSES:
        assert "$red^<b>$" in plot_texts(outcome, "confusion")
    *statements, _ = map(html.unescape, re.findall("<pre>(.*?)</pre>", source(outcome), re.S))
    assert len(statements) == 3
    assert all(db.read(each) for each in statements)


def test_a_report_that_cannot_be_saved_is_a_note_on_a_published_run(db, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, content):
        if path.suffix == ".html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    put(db, planted(60))
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    outcome = socialgnn.run(job())
    assert (outcome.run, outcome.report) == (assert_one_whole_run(db, job()), "")
    assert "No space left" in outcome.notes[-1]


def test_any_key_survives_as_a_literal(neo4j_address):
    pieces = st.sampled_from(["\\", "u", "0022", '"', "'", "\n", "\x00", "é", "😀", "`"])
    with Database(neo4j_address) as database:

        @given(st.lists(pieces).map("".join) | st.integers(-(2**63), 2**63 - 1))
        def check(key):
            assert database.read(f"RETURN {literal(key)} AS key") == [{"key": key}]

        check()


def test_diagnostics_match_a_count_by_hand():
    matrix = diagnostics.confusion([0, 0, 1, -1], [0, 1, 1, 0], ["a", "b"])
    assert matrix.classes == ["a", "b", "(others)"]
    assert matrix.counts == [[1, 1, 0], [0, 1, 0], [1, 0, 0]]
    bands = diagnostics.by_degree([0, 2, 3, 500], {"x": [1, 1, 0, 0.25]})
    assert [(each.least, each.most, each.count, each.scores["x"]) for each in bands] == [
        (0, 0, 1, 1),
        (2, 3, 2, 0.5),
        (128, 500, 1, 0.25),
    ]
    low, high = diagnostics.reliability([0.9, 0.1] * 20, [1, 0, 0, 0] * 10)
    assert (low.predicted, low.observed, high.observed) == pytest.approx((0.1, 0, 0.5))
