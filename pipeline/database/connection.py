"""A connection to Neo4j that retries what is transient and explains what is not."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import neo4j
import tenacity
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from socialgnn.address import Address
from socialgnn.errors import DatabaseError, InputError, UnavailableError

Row = dict[str, Any]

RETRY_SECONDS = 30

# The server calls running out of memory transient, but the same statement would fail again.
_TOO_LARGE = ("OutOfMemoryError", "TransactionMemoryLimit", "TransactionTimedOut")


class TooLargeError(DatabaseError):
    """The server refused a statement for its memory or its time. A smaller one may pass."""


class StatementError(DatabaseError):
    """The server refused a statement as written. `code` is Neo4j's, and `reason` its message."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(f"Neo4j refused a statement: {reason}")
        self.code = code
        self.reason = reason


class Database:
    """An open connection, which threads may share.

    Each statement is a transaction of its own, which the server commits unaided, so a client that
    hangs holds no locks. A commit can succeed unacknowledged and be retried: every write must be
    safe to repeat.
    """

    def __init__(self, address: Address) -> None:
        self.address = address
        try:
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
            )
        except (ConfigurationError, ValueError) as error:
            raise InputError(
                f'NEO4J_URI "{address.uri}" is not valid. Write it like neo4j://localhost:7687.'
            ) from error
        try:
            with self._explained(), self._session(neo4j.READ_ACCESS) as session:
                session.run("RETURN 1").consume()
        except BaseException:
            self._driver.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._driver.close()

    def read(self, statement: str, /, **parameters: Any) -> list[Row]:
        """Run a statement in READ mode, in which the server rejects writes."""
        return self._run(neo4j.READ_ACCESS, statement, parameters, None)

    def write(
        self, statement: str, timeout: float | None = None, /, **parameters: Any
    ) -> list[Row]:
        """Run a statement that is safe to repeat. The server abandons it after `timeout` s."""
        return self._run(neo4j.WRITE_ACCESS, statement, parameters, timeout)

    def write_guarded(self, statement: str, timeout: float, guard: Callable[[], object]) -> None:
        """Run a statement, and commit it only if `guard` then returns within `timeout` seconds."""
        with self._explained():
            for attempt in _attempts():
                with (
                    attempt,
                    self._session(neo4j.WRITE_ACCESS) as session,
                    session.begin_transaction(timeout=timeout) as transaction,
                ):
                    transaction.run(statement).consume()
                    guard()

    def columns(self, statement: str, /, **parameters: Any) -> list[str]:
        """The names of what a statement would return. It is not run."""
        with self._explained(), self._session(neo4j.READ_ACCESS) as session:
            result = session.run(f"EXPLAIN {statement}", parameters)
            names = list(result.keys())
            if result.consume().query_type != "r":
                raise StatementError("Neo.ClientError.Statement.AccessMode", "It may only read.")
            return names

    def ask(self, statement: str, parameters: Row, *, write: bool) -> list[Row]:
        """Run a user's statement once, as it may not be safe to repeat."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        try:
            with self._explained(), self._session(mode) as session:
                return [_plain(dict(record)) for record in session.run(statement, parameters)]
        except StatementError as error:
            if error.code.endswith("AccessMode"):
                raise InputError("This statement writes. To allow that, pass --write.") from error
            if ".Statement." in error.code:
                raise InputError(str(error)) from error
            raise

    def _run(self, mode: str, statement: str, parameters: Row, timeout: float | None) -> list[Row]:
        def once() -> list[Row]:
            with self._session(mode) as session:
                result = session.run(neo4j.Query(statement, timeout=timeout), parameters)
                # `Record.data()` would walk every value of a column; this does not.
                return [dict(zip(result.keys(), record, strict=True)) for record in result]

        with self._explained():
            return _attempts()(once)

    def _session(self, mode: str) -> neo4j.Session:
        return self._driver.session(
            database=self.address.database,
            default_access_mode=mode,
            bookmark_manager=self._driver.execute_query_bookmark_manager,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                f'Neo4j at {self.address} refused the login of "{self.address.username}". '
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except Neo4jError as error:
            reason = (error.message or error.code).splitlines()[0]
            if _too_large(error):
                raise TooLargeError(f"Neo4j ran out of memory or time: {reason}") from error
            if error.code.endswith("DatabaseNotFound"):
                raise DatabaseError(
                    f"Neo4j at {self.address} has no such database. Check NEO4J_DATABASE."
                ) from error
            if error.is_retryable():
                raise UnavailableError(f"Neo4j cannot serve now. Try later: {reason}") from error
            raise StatementError(error.code, reason) from error
        except DriverError as error:
            raise UnavailableError(
                f"Cannot reach Neo4j at {self.address}. Check that it is running, and that "
                f"NEO4J_URI has the right host, port and scheme ({str(error).splitlines()[0]})"
            ) from error


def _plain(value: Any) -> Any:
    """Nodes and relationships as maps of their properties, and a path as a list of both."""
    if isinstance(value, neo4j.graph.Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        value = [value.start_node, *(each for step in steps for each in step)]
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list) else value


def _too_large(error: BaseException) -> bool:
    return isinstance(error, Neo4jError) and any(sign in error.code for sign in _TOO_LARGE)


def _transient(error: BaseException) -> bool:
    retryable = isinstance(error, Neo4jError | DriverError) and error.is_retryable()
    return retryable and not _too_large(error)


def _attempts() -> tenacity.Retrying:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_transient),
        wait=tenacity.wait_random_exponential(0.05, max=3),
        stop=tenacity.stop_after_delay(RETRY_SECONDS),
        reraise=True,
    )
