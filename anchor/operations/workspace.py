"""The workspace as a whole."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from anchor.operations.base import Input, Name, Operation, Output


class Nothing(Input):
    pass


class SemanticStatus(Output):
    state: Literal["off", "indexing", "ready", "failing"] = "off"
    model: str | None = None
    detail: str | None = None


class Status(Output):
    counts: dict[str, int]
    last_capture_at: datetime | None
    last_recall_at: datetime | None
    last_injection_at: datetime | None
    skips: dict[str, int]
    rejected: dict[str, int] = Field(description="Proposed memories that were turned down, by reason.")
    queues: dict[str, int]
    semantic: SemanticStatus = Field(default_factory=SemanticStatus)
    warnings: list[str]


class Synced(Output):
    queues: dict[str, int]


class RelinkInput(Input):
    previous: Name = Field(description="The workspace's name before the move.")


class Relinked(Output):
    merged: int


STATUS = Operation(
    "memory_status", "Check that memory works: counts and warnings.", Nothing, Status, "read", tool=True
)
SYNC = Operation("sync", "Return when background work is done.", Nothing, Synced, "write")
RELINK = Operation(
    "relink_workspace", "Give a moved workspace its memory back.", RelinkInput, Relinked, "admin"
)
