"""Runs operations in one scope, of a database or of remote servers."""

import hashlib
import os
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from pydantic_core import to_json

from anchor.background import Background
from anchor.database import REVISION, Database
from anchor.database.pool import deadline
from anchor.errors import AnchorError
from anchor.extraction.worker import Extraction
from anchor.json_data import Json
from anchor.operations import OPERATIONS, capture, recall, workspace
from anchor.operations.base import Caller, Operation, Output, Reading, parse
from anchor.operations.statement import sql_arguments, statement
from anchor.outage.breaker import Breaker
from anchor.outage.call import Call
from anchor.outage.guard import Guard
from anchor.outage.replicas import Replicas
from anchor.outage.spool import Queue
from anchor.semantic.layer import Semantic

if TYPE_CHECKING:
    from anchor.outage.servers import Servers

# Such an id is never used twice, and still names its write after a purge has erased the text.
_OWN_ID = "anchor-once-"

_BULK_MESSAGES = 16


@dataclass(eq=False, kw_only=True)
class Scope(ABC):
    guard: Guard
    user: str
    name: str
    zone: ZoneInfo
    live: bool = False
    """Whether a call fails in an outage, instead of being queued or answered from a copy."""

    def run[Out: Output](
        self,
        operation: Operation[Out],
        values: Mapping[str, Any],
        caller: Mapping[str, Any] | None,
        request_id: str | None = None,
    ) -> Out:
        reading = Reading(self.zone)
        given = parse(operation.input, values, reading, operation.name)
        arguments = given.model_dump(mode="json", exclude_none=True)
        who = self._owner if caller is None else parse(Caller, caller, reading, "caller")
        who.time_zone = who.time_zone or self.zone.key
        # A forget with a query only lists candidates.
        writes = operation.permission != "read" and not (
            operation.name == "memory_forget" and "query" in arguments
        )
        if not writes or operation is workspace.SYNC:
            request_id = None
        elif not request_id:
            request_id = None if who.key else _OWN_ID + os.urandom(16).hex()
        elif not request_id.startswith(_OWN_ID):  # Used again for something else, it must not swallow that.
            request_id = hashlib.sha256(to_json([request_id, operation.name, arguments])).hexdigest()
        call = Call(operation.name, arguments, who, writes, request_id)
        # A server answers only from the primary: its clients have guards of their own.
        result = self.guard.send(self, call, None) if who.key else self.guard.run(self, call, live=self.live)
        if result.get("queued"):
            return operation.output.while_queued(reading.masked)
        return operation.output.read(result | {"masked": reading.masked + result.get("masked", 0)})

    @cached_property
    def queue(self) -> Queue:
        return Queue(ascii((self.user, self.name)), self.describe())

    @property
    def queued_with(self) -> dict[str, str] | None:
        """The key that a queued write must keep to."""
        return None

    @cached_property
    def _owner(self) -> Caller:
        return Caller(owner=True, time_zone=self.zone.key)

    @abstractmethod
    def describe(self) -> str:
        """Where the calls go. Never holds a secret."""

    @abstractmethod
    def deliver(self, call: Call, seconds: float | None) -> Json: ...

    @abstractmethod
    def close(self) -> None: ...


@dataclass(eq=False, kw_only=True)
class Workspace(Scope):
    database: Database
    background: Background
    breaker: Breaker | None
    replicas: Replicas | None
    semantic: Semantic | None
    extraction: Extraction
    _recalls: deque[tuple[float, int]] = field(init=False, default_factory=lambda: deque(maxlen=1000))

    def describe(self) -> str:
        return self.database.describe()

    def deliver(self, call: Call, seconds: float | None) -> Json:
        with deadline(seconds):
            return self._deliver(call)

    def _deliver(self, call: Call) -> Json:
        operation, arguments, who = OPERATIONS[call.name], sql_arguments(call.arguments), call.caller
        embeds = self.semantic and operation.embeds in arguments
        if who.key and (embeds or operation is workspace.SYNC):
            self.fetch(
                "last_retraction", {}, who
            )  # The work below runs as the owner, so SQL sees the key first.
        if operation is workspace.SYNC:
            self.extraction.finish(self)
            if self.semantic:
                self.semantic.finish(self)
            self.background.finish()
        elif operation.name == workspace.STATUS.name:
            self.record_recalls()
        elif self.semantic and embeds:
            with suppress(AnchorError):  # A replica may still answer, by words.
                arguments["embedding"] = self.semantic.embedding(self, arguments[operation.embeds])
        result = self.fetch(operation.name, arguments, who, operation.rows, call)
        if self.semantic and operation.permission != "read":
            self.semantic.schedule(self)
        elif self.semantic and operation.name == workspace.STATUS.name and who.owner and not who.group:
            result = self.semantic.add_status(self, result)
        if operation.name == capture.RETAIN.name:
            self.extraction.schedule(self)
            if result["stored"] >= _BULK_MESSAGES:
                self.background.hold()
        elif operation.name == workspace.STATUS.name and result["queues"]:
            result["warnings"] += self.extraction.warnings(self)
        if operation.name == recall.CONTEXT.name and not who.incognito:
            self._recalls.append((time.monotonic(), result["count"]))
            self.background.schedule((self, "recalls"), self.record_recalls)
        return result

    def fetch(
        self,
        function: str,
        arguments: Mapping[str, Any],
        caller: Caller | None = None,
        rows: str | None = None,
        call: Call | None = None,
    ) -> Json:
        """Call a SQL function in one round trip, as the owner unless there is a caller."""
        who = (caller or self._owner).model_dump_json(by_alias=True, exclude_none=True)
        receipt = (call.request_id,) * 2 if call and call.request_id else ()
        sql = statement(function, rows, tuple(arguments), bool(receipt))
        params = (self.user, self.name, who, REVISION, *receipt, *arguments.values())
        answer: tuple[Json, str] | None = None
        if self.replicas and call and call.is_cached and not self.live:
            answer = self.replicas.fetch(self._ask_primary, sql, params)
        try:
            result, retraction = answer or self._ask_primary(sql, params)
            if call:
                result["retraction"] = retraction
            return result
        finally:
            if self.replicas and call and call.writes:
                self.replicas.note_write()

    def record_recalls(self) -> bool:
        """Reads write nothing, so recalls are noted afterwards. An outage costs only the note."""
        recalls = []
        with suppress(IndexError):
            while True:
                at, count = self._recalls.popleft()
                recalls.append({"seconds_ago": time.monotonic() - at, "count": count})
        if recalls:
            with suppress(AnchorError), deadline(self.guard.seconds):
                self.fetch("record_recalls", {"recalls": to_json(recalls).decode()})
        return False

    def close(self) -> None:
        if self.semantic:
            self.semantic.close()
        self.extraction.close()
        self.background.close(self.guard.seconds)
        self.record_recalls()
        if self.replicas:
            self.replicas.close()
        self.database.close()

    def _ask_primary(self, sql: str, params: Sequence[Any] = ()) -> Any:
        if not self.breaker:
            return self.database.fetch_value(sql, params)
        return self.breaker.call(lambda: self.database.fetch_value(sql, params), self._probe)

    def _probe(self) -> None:
        """A real read, since a database may answer a ping while its tables are locked."""
        with deadline(self.guard.seconds):
            sql = statement("memory_recall", "results", ("max_results",))
            self.database.fetch_value(sql, (self.user, self.name, None, REVISION, "1"))


@dataclass(eq=False, kw_only=True)
class RemoteWorkspace(Scope):
    servers: Servers
    key: str | None = field(repr=False)
    headers: Mapping[str, str]
    """The user and workspace that were asked for by name. The key supplies the rest."""

    @property
    def queued_with(self) -> dict[str, str]:
        named = self.headers.get("Anchor-Workspace")
        digest = hashlib.sha256((self.key or "").encode(errors="replace")).hexdigest()
        return {"digest": digest} | ({"workspace": named} if named else {})

    def describe(self) -> str:
        mark, named = self.queued_with["digest"][:8], self.queued_with.get("workspace")
        return f"{self.servers.describe()} with key {mark}" + (f" in {named}" if named else "")

    def deliver(self, call: Call, seconds: float | None) -> Json:
        return self.servers.send(call, self.headers, self.key, seconds)

    def close(self) -> None:
        self.servers.close()


def scope_headers(user: str | None, workspace: str | None) -> dict[str, str]:
    named = {"Anchor-User": user, "Anchor-Workspace": workspace}
    return {header: name for header, name in named.items() if name is not None}
