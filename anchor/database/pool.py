"""A connection pool that connects in the caller's thread.

psycopg_pool connects in background workers, where a wrong password turns into a timeout and a log line.
"""

import os
import select
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from anchor.config import PoolConfig
from anchor.errors import AnchorError

Connection = psycopg.Connection[tuple[Any, ...]]


class Pool:
    def __init__(self, connect: Callable[[], Connection], config: PoolConfig) -> None:
        self._connect = connect
        self._config = config
        self._closed = False
        self._start_empty()

    @contextmanager
    def borrow(self) -> Iterator[Connection]:
        if self._closed:
            raise AnchorError("unavailable", "This connection to Anchor is closed. Open a new one.")
        if self._process != os.getpid():
            self._start_empty()  # After a fork, the sockets belong to the parent.
        if not self._slots.acquire(timeout=self._config.connection_timeout_ms / 1000):
            raise AnchorError(
                "unavailable",
                f"All {self._config.max} database connections stayed busy for "
                f"{self._config.connection_timeout_ms} ms. Try again, or raise postgres.pool.max.",
            )
        try:
            connection = self._take_idle() or self._connect()
            try:
                yield connection
            finally:
                self._give_back(connection)
        finally:
            self._slots.release()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._sweeper:
                self._sweeper.cancel()
            while self._idle and self._process == os.getpid():
                self._idle.pop()[0].close()

    def _start_empty(self) -> None:
        self._slots = threading.Semaphore(self._config.max)
        self._lock = threading.Lock()
        self._idle: deque[tuple[Connection, float]] = deque()  # with when each expires, soonest first
        self._sweeper: threading.Timer | None = None
        self._process = os.getpid()

    def _take_idle(self) -> Connection | None:
        with self._lock:
            while self._idle:
                connection, _ = self._idle.pop()
                if not _hung_up(connection):
                    return connection
                connection.close()
        return None

    def _give_back(self, connection: Connection) -> None:
        with self._lock:
            if self._closed or connection.info.transaction_status != TransactionStatus.IDLE:
                connection.close()
            else:
                self._idle.append((connection, time.monotonic() + self._config.idle_timeout_ms / 1000))
                self._schedule_sweep()

    def _schedule_sweep(self) -> None:
        if self._idle and self._config.idle_timeout_ms and not self._sweeper:
            self._sweeper = threading.Timer(self._idle[0][1] - time.monotonic(), self._sweep)
            self._sweeper.daemon = True
            self._sweeper.start()

    def _sweep(self) -> None:
        with self._lock:
            while self._idle and self._idle[0][1] <= time.monotonic():
                self._idle.popleft()[0].close()
            self._sweeper = None
            self._schedule_sweep()


def _hung_up(connection: Connection) -> bool:
    """An idle server speaks only to say goodbye, so a restart shows without a round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
