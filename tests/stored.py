"""Reading back, with plain Cypher, what a database holds."""

import numpy as np

import socialgnn
from socialgnn.predictions import plain_values
from socialgnn.queries import escaped


def one(database, statement, **parameters):
    (row,) = database.ask(statement, parameters, write=True)
    return next(iter(row.values()))


def snapshot(database, without=None):
    """All data and indexes, or all but those of the job named `without`."""
    prefix = f"{without}_"
    nodes = database.read(
        "MATCH (n) WHERE $job IS NULL OR NOT (n:GnnJob OR n:GnnRun) "
        "RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS values",
        job=without,
    )
    links = database.read(
        "MATCH (a)-[r]->(b) WHERE NOT type(r) IN $types RETURN elementId(r) AS id, "
        "elementId(a) AS a, elementId(b) AS b, type(r) AS type, properties(r) AS values",
        types=["RAN", f"PREDICTED_{without.upper()}"] if without else [],
    )
    for row in nodes + links:
        row["values"] = sorted(x for x in row["values"].items() if not x[0].startswith(prefix))
    names = [row["name"] for row in database.read("SHOW INDEXES YIELD name")]
    ours = [f"{prefix}embedding", "gnn_job_name"] if without else []
    return sorted(map(repr, nodes + links)), sorted(set(names) - set(ours))


def state_of(database, name="friends"):
    return one(database, "MATCH (job:GnnJob {name: $name}) RETURN properties(job)", name=name)


def assert_one_whole_run(database, job):
    """The live run's id, if Neo4j holds its saved results exactly, and nothing of any other."""
    state = state_of(database, job.name)
    assert state["state"] == "complete"
    run, saved = state["live_run"], socialgnn.live_predictions(job, address=database.address)
    stamped = "MATCH (n) WHERE n[$stamp] IS NOT NULL RETURN labels(n) AS of, properties(n) AS n"
    rows = database.read(stamped, stamp=job.output("run"))
    for label, expected in saved.by_label(job.label).items():
        _assert_values(job, run, label, expected, [x["n"] for x in rows if label in x["of"]])
        rows = [each for each in rows if label not in each["of"]]
    assert not rows
    _assert_relationships(database, job, run, saved.relationships)
    if kind := job.output("relationship"):
        links = database.read(
            f"MATCH (a)-[r:{escaped(kind)}]->(b) WHERE r.run IS NOT NULL "
            "RETURN [a[$key], b[$other], r.rank, r.score, r.mutual, r.via, r.reason, r.run] "
            "AS link",
            key=job.key,
            other=job.labels[job.predicted[2]].key,
        )
        table = saved.links()
        if not job.write.reasons or "reason" not in table:
            table = table.assign(mutual=None, via=None, reason=None)
        expected = [[*link, run] for link in table.itertuples(index=False)]
        assert sorted(row["link"] for row in links) == sorted(expected)
    return run


def _assert_relationships(database, job, run, saved):
    key = job.triples[job.classified[0]].key if saved else None
    names = [job.output(each) or "" for each in ("prediction", "confidence")]
    rows = database.read(
        "MATCH (a)-[r]->(b) WHERE r[$stamp] IS NOT NULL RETURN [type(r), a.id, "
        "coalesce(b.id, b.name), r[$key]] + [name IN $names | r[name]] + r[$stamp] AS row",
        stamp=job.output("run"),
        key=key or "",
        names=names,
    )
    table = saved.ends.join(saved.values) if saved else {}
    expected = [[*row, run] for row in zip(*(plain_values(table[x]) for x in table), strict=True)]
    assert sorted(repr(each["row"]) for each in rows) == sorted(map(repr, expected))


def _assert_values(job, run, label, saved, nodes):
    nodes = sorted(nodes, key=lambda node: node[job.keyed[label]])
    assert [node[job.keyed[label]] for node in nodes] == saved.keys.tolist()
    assert {node[job.output("run")] for node in nodes} <= {run}
    if nodes and (name := job.output("embedding")):
        np.testing.assert_array_equal([node[name] for node in nodes], saved.embeddings)
    for column in saved.values:
        if name := job.output(column):
            assert [node.get(name) for node in nodes] == plain_values(saved.values[column])
