"""Publishing results if they may be published, and recording what became of them."""

from socialgnn.database.connection import Database
from socialgnn.database.lease import leased
from socialgnn.database.records import Action
from socialgnn.runs.publishing import finish, is_superseded, publish
from socialgnn.runs.record import Findings, Outcome, RunRecord
from socialgnn.runs.stages import Stages
from socialgnn.runs.store import Results, Store


def deliver(
    database: Database,
    store: Store,
    stages: Stages,
    record: RunRecord,
    results: Results,
    findings: Findings,
    whole: bool,
) -> Findings:
    """`record` is of the run that trained the model, which for a scoring is an earlier one."""
    trained = results.id == record.id
    action: Action = "run" if trained else "score"
    with leased(database, results.reading.job.name) as lease:
        finish(lease, store)
        if not findings.reasons:
            changes: dict[str, object] = {"status": "superseded"}
            if not is_superseded(lease.state, results, action):
                new = record if trained else None
                written = stages(
                    "publish", lambda: publish(lease, store, results, action, new, whole)
                )
                changes = {"status": "published", "written": written}
            findings = findings.model_copy(update=changes)
        if trained:
            record = record.with_findings(findings)
            lease.record(record.properties())
        else:
            scoring = Outcome.of(record, results.reading, findings)
            lease.record({"id": record.id, "last_score": scoring.model_dump_json()})
    if trained:
        store.update_run(record)
    return findings
