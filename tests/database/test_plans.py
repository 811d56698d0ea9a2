"""No statement scans the graph once for each key, whatever the planner's statistics say."""

import neo4j

import socialgnn
from socialgnn.database.connection import Database
from tests.networks import job, network, planted, put


def operators(plan):
    return [
        plan["operatorType"],
        *(op for each in plan.get("children", []) for op in operators(each)),
    ]


def test_lookups_by_key_seek_although_the_index_looks_empty(db, monkeypatch):
    plans, run = {}, Database._run
    login = db.address.username, db.address.password

    def explained(database, mode, statement, parameters, timeout):
        if "UNWIND" in statement and statement not in plans:
            plan = driver.execute_query(f"EXPLAIN {statement}", parameters).summary.plan
            plans[statement] = operators(plan)
        return run(database, mode, statement, parameters, timeout)

    monkeypatch.setattr(Database, "_run", explained)
    with neo4j.GraphDatabase.driver(
        db.address.uri, auth=login, telemetry_disabled=True, notifications_min_severity="OFF"
    ) as driver:
        db.write("CALL db.clearQueryCaches()")
        put(db, planted(500))
        put(db, network([1], [(1, 2)]))
        for _ in range(2):
            socialgnn.run(job(model={"epochs": 1}))
    assert len(plans) >= 6
    assert {text: ops for text, ops in plans.items() if "Scan" in " ".join(ops)} == {}
