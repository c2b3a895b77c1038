"""Storing and reading memories."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from anchor.operations.base import (
    MAX_BATCH,
    Content,
    Input,
    Lookup,
    MemoryType,
    Moment,
    Name,
    Operation,
    Output,
    Stored,
    masked_within,
)


def _percent(value: Any) -> Any:
    """Models often give importance as a fraction."""
    return round(value * 100) if isinstance(value, float) and 0 <= value <= 1 else value


Tags = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=64), masked_within(64)]], Field(max_length=32)
]
Importance = Annotated[int, Field(ge=0, le=100), BeforeValidator(_percent)]


class StoreInput(Input):
    content: Content = Field(description="One self-contained fact.")
    canonical_key: Annotated[Name, masked_within(256)] | None = Field(
        None, description="A stable name, such as home_city. Storing under it again replaces the fact."
    )
    type: MemoryType | None = None
    tags: Tags | None = None
    importance: Importance | None = Field(None, description="0 to 100; 50 by default.")
    expires_at: Moment | None = None
    shared: bool | None = Field(None, description="Let other senders and groups read it. Owner only.")


class StoreOutput(Stored):
    id: str
    path: str
    created: bool
    version: int


class GetInput(Input):
    lookup: Lookup = Field(
        validation_alias=AliasChoices("lookup", "path"), description="A path, citation, id or canonical key."
    )
    from_line: int | None = Field(None, ge=1, validation_alias=AliasChoices("fromLine", "from"))
    line_count: int | None = Field(None, ge=1, validation_alias=AliasChoices("lineCount", "lines"))


class Excerpt(Output):
    status: Literal["ok", "not_found"]
    text: str
    path: str
    from_line: int = Field(alias="from")
    lines: int
    truncated: bool
    next_from: int | None = None


class SnapshotInput(Input):
    max_chars: int | None = Field(None, ge=500, le=1_000_000, description="8,000 by default.")


class Snapshot(Output):
    text: str
    shown: int
    omitted: int


class ListInput(Input):
    after: str | None = Field(None, description="The last id of the page before.")
    limit: int | None = Field(None, ge=1, le=MAX_BATCH)
    corpus: Literal["memory", "daily"] | None = None
    include_history: bool | None = Field(None, description="Add the superseded and the expired.")


class ListedMemory(Output):
    id: str
    path: str
    title: str | None
    content: str
    canonical_key: str | None
    type: str | None
    tags: list[str]
    importance: int
    audience: str
    shared: bool
    said_by: str
    version: int
    at: datetime
    expires_at: datetime | None
    status: Literal["active", "superseded", "expired"]
    head_id: str = Field(description="The id of its latest version.")
    pinned: bool
    derived: bool
    entities: list[str] | None
    dates: list[date] | None
    confirmed_at: datetime | None
    valid_from: datetime
    valid_until: datetime | None


class MemoryPage(Output):
    memories: list[ListedMemory]


class LookupInput(Input):
    lookup: Lookup = Field(validation_alias=AliasChoices("lookup", "path", "id"))


class History(Output):
    versions: list[ListedMemory]


STORE = Operation(
    "memory_store",
    "Remember a lasting fact, preference or decision.",
    StoreInput,
    StoreOutput,
    "write",
    tool=True,
)
GET = Operation(
    "memory_get",
    "Read lines of a search hit, a daily note or MEMORY.md.",
    GetInput,
    Excerpt,
    "read",
    tool=True,
)
SNAPSHOT = Operation("memory_snapshot", "The caller's MEMORY.md.", SnapshotInput, Snapshot, "read")
LIST = Operation("memory_list", "Page through the memories.", ListInput, MemoryPage, "read", rows="memories")
HISTORY = Operation(
    "memory_history",
    "Every version of a memory, given any of them. The latest comes first.",
    LookupInput,
    History,
    "read",
    rows="versions",
)
