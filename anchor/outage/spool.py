"""Writes that wait on disk to be delivered. One SQLite file serves every process of this OS user."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_json

from anchor.errors import AnchorError
from anchor.operations.base import Caller
from anchor.outage.call import Call
from anchor.outage.copies import private_folder
from anchor.outage.erasing import Erasing

if TYPE_CHECKING:
    import sqlite3

MAX_BYTES = 256_000_000
_FORMAT = 1
_PAGE_BYTES = 4096
_SCHEMA = f"""
pragma page_size = {_PAGE_BYTES};
pragma auto_vacuum = full;
begin immediate;
create table if not exists writes (
  id integer primary key autoincrement,
  scope text not null,
  destination text not null,
  refusal text,
  name text not null,
  request_id text not null,
  caller text not null,
  arguments text not null
);
create index if not exists writes_in_order on writes (scope, destination, refusal, id);
create index if not exists writes_by_name on writes (name, scope);
pragma user_version = {_FORMAT};
commit;
"""
_WAITING = "scope = ? and destination = ? and refusal is null"


class Queue(NamedTuple):
    """A write is delivered only to the database, or with the key, that it was meant for."""

    scope: str
    destination: str


class Spool:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "spool.sqlite"
        self._lock = threading.RLock()
        self._connections: dict[int, sqlite3.Connection] = {}  # by process, since none survives a fork

    def is_waiting(self, queue: Queue) -> bool:
        return bool(self._rows(f"select 1 from writes where {_WAITING} limit 1", *queue))

    def is_forgetting(self, queue: Queue) -> bool:
        query = f"select 1 from writes indexed by writes_by_name where name = 'memory_forget' and {_WAITING}"
        return bool(self._rows(query, *queue))

    def add(self, queue: Queue, call: Call) -> int | None:
        """Returns its place, once the write is on the disk."""
        arguments = to_json(call.arguments)
        # Forgetting must stay possible when the spool is full.
        room = MAX_BYTES * 1.1 if call.name == "memory_forget" else MAX_BYTES
        with self._opened() as connection, connection:
            connection.execute("begin immediate")
            if connection.execute("pragma page_count").fetchone()[0] * _PAGE_BYTES + len(arguments) > room:
                raise AnchorError("unavailable", "The spool is full. Run `anchor doctor`, then try again.")
            return connection.execute(
                "insert into writes values (null, ?, ?, null, ?, ?, ?, ?)",
                (*queue, call.name, call.request_id, call.caller.model_dump_json(), arguments.decode()),
            ).lastrowid

    def first(self, queue: Queue) -> list[tuple[int, Call]]:
        """Several, since taking them out again costs a flush to the disk."""
        return self._calls(f"{_WAITING} order by id limit 32", *queue)

    def remove(self, numbers: list[int]) -> None:
        if numbers:
            self._rows(f"delete from writes where id in ({', '.join('?' * len(numbers))})", *numbers)

    def set_aside(self, number: int, refusal: str) -> None:
        self._rows("update writes set refusal = ? where id = ?", refusal, number)

    def tally(self, scope: str) -> list[tuple[str, str | None, int]]:
        """How many writes there are for each destination and refusal."""
        return self._rows(
            "select destination, refusal, count(*) from writes where scope = ? group by 1, 2", scope
        )

    def retry(self, queue: Queue) -> None:
        """Queue here what was set aside, and what waits for another destination."""
        query = "update writes set destination = ?, refusal = null where scope = ?"
        self._rows(query, queue.destination, queue.scope)

    def discard(self, queue: Queue) -> None:
        """Drop what was set aside, and what waits for another destination."""
        self._rows("delete from writes where scope = ? and (destination <> ? or refusal is not null)", *queue)

    def purge(self, queue: Queue, has_key: bool, erasing: Erasing, place: int | None) -> None:
        """What stands behind the purge's own `place` in the spool was said after it.
        How far a key reaches is not known here, so its purge leaves the writes of other keys alone.
        """
        if not self.tally(queue.scope):
            return
        with self._opened() as connection, connection:
            connection.execute("begin immediate")
            waiting = {row[0] for row in self._rows(f"select id from writes where {_WAITING}", *queue)}
            refused = {row[0] for row in self._rows("select id from writes where refusal is not null")}
            reached = "scope = ? and (destination = ? or not ?) and id < coalesce(?, id + 1)"
            for number, call in self._calls(reached, *queue, has_key, place):
                left = erasing.left_of(call, bool(place) and number in waiting, number in refused)
                if left is None:
                    self.remove([number])
                elif left != call.arguments:
                    self._rows("update writes set arguments = ? where id = ?", to_json(left).decode(), number)

    def close(self) -> None:
        with self._lock:
            if connection := self._connections.pop(os.getpid(), None):
                connection.close()

    def _calls(self, where: str, *values: object) -> list[tuple[int, Call]]:
        rows = self._rows(
            f"select id, name, arguments, caller, request_id from writes where {where}", *values
        )
        return [
            (number, Call(name, json.loads(arguments), Caller.model_validate_json(caller), True, request_id))
            for number, name, arguments, caller, request_id in rows
        ]

    def _rows(self, query: str, *values: object) -> list[Any]:
        # Until the first outage, this is all that a call pays. A full disk leaves the file with no bytes.
        if not (os.access(self.file, os.F_OK) and self.file.stat().st_size):
            return []
        with self._opened() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        import sqlite3

        try:
            with self._lock:
                if os.getpid() not in self._connections or not os.access(self.file, os.F_OK):
                    self.close()
                    self._connections[os.getpid()] = self._open()
                yield self._connections[os.getpid()]
        except (sqlite3.Error, OSError) as error:
            raise AnchorError(
                "configuration",
                f"The spool {self.file} cannot be used: {error}. Check the disk's room and the file's "
                "permissions. If it is damaged, move it away.",
            ) from None

    def _open(self) -> sqlite3.Connection:
        import sqlite3

        private_folder(self.file.parent)
        connection = sqlite3.connect(self.file, timeout=30, isolation_level=None, check_same_thread=False)
        # A rollback journal, since a write-ahead log would keep erased text.
        connection.executescript(
            "pragma secure_delete = on; pragma synchronous = extra; pragma fullfsync = on"
        )
        found = connection.execute("pragma user_version").fetchone()[0]
        if found > _FORMAT:
            connection.close()
            raise AnchorError("configuration", f"A newer Anchor wrote {self.file}. Upgrade anchor-memory.")
        if not found:
            self.file.chmod(0o600)
            connection.executescript(_SCHEMA)
        return connection
