"""Editing memories, their evidence, and deriving them again."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from anchor.operations.base import Content, MemoryType, Moment, Operation, Output, Stored
from anchor.operations.memories import Importance, LookupInput, Tags
from anchor.operations.workspace import Nothing

Action = Literal["add", "update", "supersede", "expire", "noop"]


class EditInput(LookupInput):
    content: Content | None = Field(None, description="A new text. The old one is kept as history.")
    type: MemoryType | None = None
    tags: Tags | None = None
    importance: Importance | None = None
    pinned: bool | None = Field(None, description="Keep it at the top of MEMORY.md.")
    shared: bool | None = None
    expires_at: Moment | None = Field(None, description="A time that has passed ends it.")
    permanent: bool | None = Field(None, description="Take its expiry away.")


class Edited(Stored):
    id: str
    version: int
    action: Action


class Quote(Output):
    memory_id: str
    version_id: str
    id: str = Field(description="The message's id in Anchor.")
    message_id: str
    session: str
    citation: str
    quote: str
    start: int = Field(description="Where the quote begins in the message, from 1.")
    length: int
    at: datetime
    action: Literal[Action, "store"]
    extractor: Literal["rules", "model", "store"]


class Evidence(Output):
    evidence: list[Quote]


class Rebuilt(Output):
    messages: int
    memories: int = Field(description="How many derived memories there are now.")
    added: int
    removed: int


EDIT = Operation("memory_edit", "Correct, pin, share or end a memory.", EditInput, Edited, "write", tool=True)
EVIDENCE = Operation(
    "memory_evidence",
    "The quotes behind a memory, or the memories behind a message.",
    LookupInput,
    Evidence,
    "read",
    rows="evidence",
)
REBUILD = Operation("rebuild", "Derive the memories again from the transcripts.", Nothing, Rebuilt, "admin")
