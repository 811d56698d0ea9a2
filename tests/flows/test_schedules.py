"""Real schedules, which take real minutes."""

from datetime import UTC, datetime, timedelta

import socialgnn
from tests.commands import JOB, job_file, serving, wait_for
from tests.networks import job, planted, put
from tests.stored import assert_one_whole_run


def test_downtime_ends_in_one_catch_up_and_then_the_schedule_goes_on(db, with_prefect, tmp_path):
    prefect = with_prefect
    put(db, planted())
    scheduled = 'schedule = "* * * * *"\nscore_schedule = "0 0 1 1 *"\ntimezone = "Asia/Tokyo"'
    with serving(tmp_path, job_file(tmp_path, 'schedule = "0 0 1 1 *"' + JOB)):
        deployment = prefect.deployment("friends")
    # With nobody serving, a schedule of seconds misses five runs quickly.
    path = f"deployments/{deployment['id']}/schedules/{deployment['schedules'][0]['id']}"
    prefect.request("PATCH", path, json={"schedule": {"interval": 2}})

    def missed():
        due = datetime.now(UTC)
        runs = prefect.runs("friends")
        return [run for run in runs if datetime.fromisoformat(run["expected_start_time"]) < due]

    wait_for(lambda: len(missed()) >= 5, pause=0.5)
    prefect.request("PATCH", path, json={"active": False})
    overdue = missed()

    with serving(tmp_path, job_file(tmp_path, scheduled + JOB.replace("= 5", "= 3"))):
        (schedule,) = prefect.deployment("friends-score")["schedules"]
        assert schedule["schedule"]["cron"] == "0 0 1 1 *"
        assert schedule["schedule"]["timezone"] == "Asia/Tokyo"
        endings = [prefect.ended(run)["name"] for run in overdue]
        assert sorted(endings) == ["Completed"] + ["Skipped"] * (len(overdue) - 1)
        edited = job({"kind": "link_prediction", "top_k": 3})
        (first,) = socialgnn.history(edited)
        assert first.record.reading.job.task == edited.task
        assert assert_one_whole_run(db, edited) == first.record.id

        db.write("MATCH (a:User {id: 0}), (b:User {id: 150}) CREATE (a)-[:KNOWS]->(b)")

        def published():
            runs = prefect.runs("friends", "Completed")
            runs = [run for run in runs if "published" in run["state"]["message"]]
            return len(runs) == 2 and runs

        runs = wait_for(published, 180, pause=1)
        assert assert_one_whole_run(db, edited) != first.record.id
        for run in runs:
            assert run["auto_scheduled"]
            assert prefect.await_tasks(run, 9) == ["COMPLETED"] * 9
        due = datetime.fromisoformat(runs[0]["expected_start_time"])
        assert due.second == 0
        assert datetime.fromisoformat(runs[0]["start_time"]) - due < timedelta(minutes=1)
