"""Runs operations in one scope of a database."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

from pydantic_core import to_json

from anchor.background import Background
from anchor.database import REVISION, Database
from anchor.errors import AnchorError
from anchor.extraction.worker import Extraction
from anchor.operations import capture, recall, workspace
from anchor.operations.base import Caller, Operation, Out, Reading, parse
from anchor.operations.statement import sql_arguments, statement
from anchor.semantic.layer import Semantic


class Workspace:
    def __init__(
        self,
        database: Database,
        background: Background,
        user: str,
        name: str,
        zone: ZoneInfo,
        semantic: Semantic | None = None,
        extraction: Extraction | None = None,
    ) -> None:
        self.database, self.background, self.user, self.name, self.zone = (
            database,
            background,
            user,
            name,
            zone,
        )
        self.semantic, self.extraction = semantic, extraction or Extraction()
        self._owner = to_json({"owner": True, "timeZone": zone.key}).decode()
        self._recalls: deque[tuple[float, int]] = deque(maxlen=1000)

    def run(
        self, operation: Operation[Out], values: Mapping[str, Any], caller: Mapping[str, Any] | None
    ) -> Out:
        reading = Reading(self.zone)
        arguments = sql_arguments(parse(operation.input, values, reading, operation.name))
        who = None if caller is None else parse(Caller, caller, reading, "caller")

        if operation.name == workspace.SYNC.name:
            self.extraction.finish(self)
            if self.semantic:
                self.semantic.finish(self)
            self.background.finish()
        elif operation.name == workspace.STATUS.name:
            self.record_recalls()
        elif self.semantic and operation.embeds in arguments:
            arguments["embedding"] = self.semantic.embedding(self, arguments[operation.embeds])
        result = self.fetch(operation.name, arguments, who, operation.rows)
        if self.semantic and operation.permission != "read":
            self.semantic.schedule(self)
        elif (
            self.semantic
            and operation.name == workspace.STATUS.name
            and (not who or (who.owner and not who.group))
        ):
            result = self.semantic.add_status(self, result)
        if operation.name == capture.RETAIN.name:
            self.extraction.schedule(self)
        elif operation.name == workspace.STATUS.name and result["queues"]:
            result["warnings"] += self.extraction.warnings(self)
        if operation.name == recall.CONTEXT.name and not (who and who.incognito):
            self._recalls.append((time.monotonic(), result["count"]))
            self.background.schedule((self, "recalls"), self.record_recalls)
        return operation.output.model_validate(result | {"masked": reading.masked})

    def fetch(
        self,
        function: str,
        arguments: Mapping[str, Any],
        caller: Caller | None = None,
        rows: str | None = None,
    ) -> dict[str, Any]:
        """Call a SQL function in one round trip, as the owner unless there is a caller."""
        who = self._owner
        if caller:
            caller.time_zone = caller.time_zone or self.zone.key
            who = caller.model_dump_json(by_alias=True, exclude_none=True)
        result: dict[str, Any] = self.database.fetch_value(
            statement(function, rows, tuple(arguments)),
            (self.user, self.name, who, REVISION, *arguments.values()),
        )
        return result

    def record_recalls(self) -> bool:
        """Reads write nothing, so recalls are noted afterwards. An outage costs only the note."""
        recalls = []
        with suppress(IndexError):
            while True:
                at, count = self._recalls.popleft()
                recalls.append({"seconds_ago": time.monotonic() - at, "count": count})
        if recalls:
            with suppress(AnchorError):
                self.fetch("record_recalls", {"recalls": to_json(recalls).decode()})
        return False
