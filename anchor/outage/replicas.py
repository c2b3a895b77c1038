"""Reading from streaming replicas, without ever reading from before one's own writes."""

import itertools
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from anchor.database import Database
from anchor.database.pool import deadline
from anchor.errors import AnchorError
from anchor.outage.breaker import Breaker
from anchor.outage.guard import Guard

_FRESH_SECONDS = 1
_WRITTEN = "select pg_current_wal_insert_lsn() - '0/0'"
_REPLAYED = "select coalesce(pg_last_wal_replay_lsn() - '0/0', 0)"


@dataclass
class _Replica:
    database: Database
    breaker: Breaker
    replayed: int = 0

    def fetch(self, floor: int, sql: str, params: Sequence[Any], seconds: float) -> Any:
        def replayed() -> int:
            with deadline(seconds):
                return int(self.database.fetch_value(_REPLAYED))

        def attempt() -> Any:
            # A round trip of its own: a statement's snapshot is older than any position that it reads.
            if self.replayed < floor:
                self.replayed = replayed()
            return self.database.fetch_value(sql, params) if self.replayed >= floor else None

        try:
            return self.breaker.call(attempt, replayed)
        except AnchorError:
            self.replayed = 0  # It may come back from an older copy.
            raise


class Replicas:
    """A replica is used once it has replayed the primary's log up to the floor. The floor is read anew
    after each write of this process, after each forgetting on this machine, and every second.
    """

    def __init__(self, databases: Sequence[Database], guard: Guard) -> None:
        self._all = [_Replica(database, guard.breaker()) for database in databases]
        self._turns, self._writes, self._guard = itertools.count(), object(), guard
        self._floor: tuple[object, float, int] = (None, 0, 0)

    def note_write(self) -> None:
        self._writes = object()

    def fetch(self, ask_primary: Callable[[str], Any], sql: str, params: Sequence[Any]) -> Any:
        """A replica's answer, or None if the primary must give it."""
        floor, turn = self._find_floor(ask_primary), next(self._turns) % len(self._all)
        for replica in self._all[turn:] + self._all[:turn]:
            with suppress(AnchorError):
                if (answer := replica.fetch(floor, sql, params, self._guard.seconds)) is not None:
                    return answer
        return None

    def close(self) -> None:
        for replica in self._all:
            replica.database.close()

    def _find_floor(self, ask_primary: Callable[[str], Any]) -> int:
        changes, now = (self._writes, self._guard.copies.era()), time.monotonic()
        covered, read_at, floor = self._floor
        if changes != covered or now - read_at > _FRESH_SECONDS:
            try:
                floor = int(ask_primary(_WRITTEN))
            except AnchorError as error:
                if changes != covered or error.code != "unavailable":
                    raise
            self._floor = changes, now, floor
        return floor
