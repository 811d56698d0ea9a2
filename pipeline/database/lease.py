"""The right to write a job's results, which one process holds at a time."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from socialgnn.database.connection import Database, Row, StatementError
from socialgnn.database.records import JobState, job_states
from socialgnn.database.schema import key_index
from socialgnn.errors import DatabaseError, SocialGnnError, UnavailableError
from socialgnn.progress import say
from socialgnn.queries import Cypher, cypher

_STATEMENT_SECONDS = 30


class LeaseLostError(SocialGnnError):
    """Another process took over while this one was paused."""


class Lease:
    """Each write locks the job's node, checks the token and renews the lease, or does nothing."""

    state: JobState

    def __init__(self, database: Database, job: str) -> None:
        self.database = database
        self._job = job
        self._seconds = float(os.environ.get("SOCIALGNN_LEASE_SECONDS", 30))
        self._fence = {"job": job, "token": secrets.token_hex(16), "lease": self._seconds * 1000}

    def write(self, work: Cypher, /, **parameters: Any) -> Any:
        """Run `work`, which may use `job` and returns one row with `answer`, and return that."""
        statement = cypher("job/fence", work=work)
        rows = self.database.write(statement, _STATEMENT_SECONDS, **self._fence, **parameters)
        if not rows:
            raise LeaseLostError(
                f'Another process took over "{self._job}" while this one was paused, so '
                "this one stopped writing. Nothing needs doing."
            )
        return rows[0]["answer"]

    def change_schema(self, statement: Cypher) -> None:
        """A transaction cannot change both schema and data, so the token is checked beside it.

        It times out before the lease that the check renews could pass to another process.
        """
        self.renew()
        self.database.write_guarded(statement, self._seconds, self.renew)

    def renew(self) -> None:
        self.write(cypher("job/renew"))

    def update(self, *runs: Row, **changes: Any) -> None:
        """Change the job's state and the records of `runs` in one step, and raise `seq`."""
        properties = self.state.model_copy(update=changes).properties()
        changed = {name: properties[name] for name in changes}
        self.state = JobState.of(self.write(cypher("job/update"), changes=changed, runs=runs))

    def record(self, run: Row) -> None:
        """Create a GnnRun, or add to the one with this `id`."""
        self.write(cypher("job/record_run"), run=run)

    def delete_job(self) -> None:
        self.write(cypher("job/delete"))
        if not job_states(self.database):
            self.database.write(cypher("job/drop_constraint"))

    def _take(self) -> bool:
        _ensure_unique_names(self.database)
        fresh = JobState(name=self._job).properties()
        rows = self.database.write(cypher("job/take_lease"), **self._fence, fresh=fresh)
        if rows:
            self.state = JobState.of(rows[0]["job"])
        return bool(rows)

    def _release(self) -> None:
        self.database.write(cypher("job/release"), **self._fence)


@contextmanager
def leased(database: Database, job: str) -> Iterator[Lease]:
    """Hold the job's lease for the block, after waiting for its holder to finish or fall silent."""
    lease = Lease(database, job)
    if not lease._take():
        say(f'Waiting for another process to finish with "{job}", or for its lease to run out.')
        while not lease._take():
            time.sleep(0.25)
    available = True
    try:
        yield lease
    except UnavailableError:
        available = False
        raise
    finally:
        # A lease that cannot be released runs out, so that is no reason to fail or to wait.
        if available:
            with suppress(DatabaseError):
                lease._release()


def _ensure_unique_names(database: Database) -> None:
    """Without the constraint, two first runs at once would each get a job node of their own."""
    if key_index(database, "GnnJob", "name") is None:
        try:
            database.write(cypher("job/create_constraint"))
        except StatementError:
            if key_index(database, "GnnJob", "name") is None:
                raise
