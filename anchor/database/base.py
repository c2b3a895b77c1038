"""What the private and a configured database have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

import psycopg
from psycopg.abc import Query
from psycopg.conninfo import make_conninfo

from anchor.config import PoolConfig
from anchor.database.failures import explain_connection, explain_statement
from anchor.database.pool import ConnectError, Connection, Pool, TimedConnection, deadline

Params = Sequence[Any] | Mapping[str, Any] | None


class Database(ABC):
    """A pool of connections to one database. Thread-safe; nothing happens before the first use."""

    def __init__(self, pool: PoolConfig) -> None:
        self._timeout_seconds = pool.connection_timeout_ms / 1000
        self._pool = Pool(self._open, pool)

    @abstractmethod
    def describe(self) -> str:
        """Which database this is, in words for people. Never holds a password."""

    @abstractmethod
    def psql_command(self) -> tuple[list[str], dict[str, str]]:
        """The arguments and whole environment of a psql on this database. Secrets are in the latter."""

    @abstractmethod
    def _parameters(self) -> dict[str, str]:
        """libpq's connection parameters."""

    def fetch_value(self, sql: Query, params: Params = None) -> Any:
        """Run one statement in one round trip. Returns the first column of its first row, or None."""
        with self.connection() as connection:
            cursor = connection.execute(sql, params)  # type: ignore[arg-type]
            row = cursor.fetchone() if cursor.description else None
        return row[0] if row else None

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Borrow an autocommit connection. Database errors leave the block as `AnchorError`."""
        with ExitStack() as stack:
            connection = self._reach(lambda: stack.enter_context(self._pool.borrow()))
            try:
                yield connection
            except psycopg.Error as error:
                raise explain_statement(error, self.describe()) from None

    def connect(self) -> Connection:
        """Open an autocommit connection outside the pool. The caller closes it."""
        return self._reach(self._open)

    def upgrade(self) -> str:
        """Install the schema or bring it up to date. Returns the revision it is now at."""
        from anchor.database.migrations import upgrade

        with deadline(None):
            return upgrade(self)

    def close(self) -> None:
        """Close the connections. The server keeps running."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Database: {self.describe()}>"

    def _reach(self, connect: Callable[[], Connection]) -> Connection:
        """Where a subclass can start its server. Runs in the caller's thread, never in the pool's."""
        return connect()

    def _open(self) -> Connection:
        defaults = {
            "connect_timeout": str(max(2, round(self._timeout_seconds))),
            "fallback_application_name": "anchor",
            # Without these, a server that vanishes holds a call for a quarter of an hour or more.
            "keepalives_idle": "15",
            "keepalives_interval": "5",
            "tcp_user_timeout": "30000",
        }
        parameters = defaults | self._parameters() | {"client_encoding": "UTF8"}
        try:
            # Prepared statements would outlive the transaction, which breaks under PgBouncer.
            return TimedConnection.connect(
                make_conninfo(**parameters), autocommit=True, prepare_threshold=None
            )
        except psycopg.Error as error:
            failure = explain_connection(error, self.describe())
        # Raised out here, since the driver's exception keeps the password within reach.
        raise ConnectError(failure.code, failure.message)

    def client_command(self, program: str, **settings: str) -> tuple[list[str], dict[str, str]]:
        """As `psql_command`, for any of PostgreSQL's programs."""
        parameters, environment = self._parameters() | settings, dict(os.environ)
        if "password" in parameters:
            environment["PGPASSWORD"] = parameters.pop("password")
        parameters.pop("sslpassword", None)  # It has no variable; psql asks for it.
        return [program, "--dbname", make_conninfo(**parameters)], environment
