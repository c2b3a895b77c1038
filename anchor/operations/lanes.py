"""The lanes of MEMORY.md, and a session's arc."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from anchor.operations.base import Input, Lookup, MemoryType, Operation, Output
from anchor.operations.memories import LookupInput

Lane = Literal["persona", "profile", "core", "working"]
Destination = Literal["core", "working", "none"]


class LaneListInput(Input):
    name: Lane | None = Field(None, validation_alias="lane", description="Only this lane.")
    max_chars: int | None = Field(None, ge=500, le=1_000_000, description="The size of MEMORY.md.")


class LaneMemory(Output):
    lane: Lane
    id: str
    path: str
    content: str
    type: MemoryType
    importance: int
    at: datetime
    shown: bool = Field(description="Whether it fits into MEMORY.md.")


class Lanes(Output):
    memories: list[LaneMemory]


class LaneSetInput(LookupInput):
    lane: Destination


class Moved(Output):
    id: str
    lane: Destination


class ArcInput(Input):
    session: Lookup | None = Field(None, description="Its id or path. By default, the last one.")


class ArcMemory(Output):
    state: Literal["decided", "open"]
    id: str
    content: str
    at: datetime
    citation: str


class Arc(Output):
    memories: list[ArcMemory]


LIST = Operation(
    "lane_list",
    "The persona, the profile, and the core and working memories.",
    LaneListInput,
    Lanes,
    "read",
    rows="memories",
    extra_tool=True,
)
SET = Operation(
    "lane_set",
    "Keep a memory in the prompt: for good (core) or for two weeks (working).",
    LaneSetInput,
    Moved,
    "write",
    extra_tool=True,
)
ARC = Operation(
    "session_arc",
    "What a session decided and left open.",
    ArcInput,
    Arc,
    "read",
    rows="memories",
    extra_tool=True,
)
