"""psycopg's pool, opened on first use and made to report a failed connection at once."""

import logging
import os
import select
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from anchor.config import PoolConfig
from anchor.errors import AnchorError

Connection = psycopg.Connection[tuple[Any, ...]]

_NEVER_SECONDS = 10**8

# Callers get each failure as an exception. Without a handler, Python would also print it.
logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())


_statement_seconds: ContextVar[float | None] = ContextVar("statement_seconds", default=None)


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """Limit each statement of this thread. The client keeps the time: a server that hangs keeps none."""
    token = _statement_seconds.set(seconds)
    try:
        yield
    finally:
        _statement_seconds.reset(token)


class TimedConnection(Connection):
    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        return super().wait(gen, interval, timeout or _statement_seconds.get())


class ConnectError(AnchorError):
    """No connection could be made, so nothing was sent."""


class Pool:
    def __init__(self, connect: Callable[[], Connection], config: PoolConfig) -> None:
        self._connect = weakref.WeakMethod(connect)  # lets a forgotten database be collected
        self._config = config
        self._lock = threading.Lock()
        self._current: _Generation | None = None
        self._closed = False

    @contextmanager
    def borrow(self) -> Iterator[Connection]:
        generation, connection = self._take()
        try:
            yield connection
        finally:
            if connection.pgconn.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                threading.Thread(target=generation.abandon, args=[connection], daemon=True).start()
            else:
                generation.pool.putconn(connection)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._current:
            self._current.retire()

    def _take(self) -> tuple[_Generation, Connection]:
        while True:
            generation = self._generation()
            try:
                connection = generation.pool.getconn(
                    min(generation.pool.timeout, _statement_seconds.get() or _NEVER_SECONDS)
                )
            except PoolClosed:
                if failure := generation.failure:
                    raise ConnectError(failure.code, failure.message) from None
                continue
            except PoolTimeout:
                raise AnchorError(
                    "unavailable",
                    "No database connection in time: the server does "
                    "not answer, or all connections are busy. Check the host, or raise postgres.pool.max.",
                ) from None
            if not _hung_up(connection):
                return generation, connection
            generation.retire()  # After a restart, its other connections are dead too.
            connection.close()

    def _generation(self) -> _Generation:
        with self._lock:
            if self._closed:
                raise AnchorError("unavailable", "This connection to Anchor is closed. Open a new one.")
            if not (self._current and self._current.is_usable()):
                self._current = _Generation(self._connect, self._config)
                self._current.retire_with(self)
            return self._current


class _Generation:
    """One psycopg pool, kept until a connection fails.

    Left alone, it would retry in the background while callers time out without a cause.
    Closing it wakes them all, and the next call starts afresh.
    """

    def __init__(self, connect: weakref.WeakMethod[Callable[[], Connection]], config: PoolConfig) -> None:
        self.failure: AnchorError | None = None
        self._connect = connect
        self._process = os.getpid()
        self.pool: ConnectionPool[Connection] = ConnectionPool(
            connection_class=_Delegating,
            kwargs={"delegate": self._open},
            min_size=0,
            max_size=config.max,
            timeout=config.connection_timeout_ms / 1000,
            max_idle=config.idle_timeout_ms / 1000 or _NEVER_SECONDS,
            num_workers=1,
            open=True,
        )

    def is_usable(self) -> bool:
        return not (self.failure or self.pool.closed) and self._process == os.getpid()

    def abandon(self, connection: Connection) -> None:
        """Left alone, a statement that waits for a lock would keep its place on the server."""
        with suppress(psycopg.Error):
            connection.cancel_safe(timeout=2)
        connection.close()
        self.pool.putconn(connection)

    def retire_with(self, owner: object) -> None:
        """When `owner` is collected, or the program ends."""
        self._finalizer = weakref.finalize(owner, self.retire)

    def retire(self) -> None:
        self._finalizer.detach()
        if self._process == os.getpid():  # After a fork, the sockets belong to the parent.
            self.pool.close(timeout=0.1)

    def _open(self) -> Connection:
        if (connect := self._connect()) is None:
            raise PoolClosed
        try:
            return connect()
        except AnchorError as error:
            self.failure = error
            threading.Thread(target=self.retire, daemon=True).start()  # close() waits for this very worker
            raise


class _Delegating(Connection):
    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Any:
        return options["delegate"]()


def _hung_up(connection: Connection) -> bool:
    """An idle server speaks only to say goodbye, so a restart shows without a round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
