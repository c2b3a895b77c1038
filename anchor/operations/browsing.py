"""Looking through a workspace, as the console does."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from anchor.operations.base import Input, MemoryType, Operation, Output
from anchor.operations.memories import LookupInput, MemoryPage
from anchor.operations.workspace import Nothing


class PageInput(Input):
    skip: int | None = Field(None, ge=0, le=100_000_000)
    limit: int | None = Field(None, ge=1, le=1000, description="50 by default.")


class BrowseInput(PageInput):
    status: Literal["active", "expired"] | None = None
    type: MemoryType | None = None


class DocumentsInput(PageInput):
    corpus: Literal["sessions", "daily"] | None = None


class Document(Output):
    path: str
    id: str = Field(description="Of its first entry.")
    opening: str
    said_by: str
    first_at: datetime
    last_at: datetime


class Documents(Output):
    documents: list[Document]


class AroundInput(LookupInput):
    before: int | None = Field(None, ge=0, le=500, description="5 by default.")
    after: int | None = Field(None, ge=0, le=500, description="5 by default.")


class Neighbour(Output):
    id: str
    path: str
    corpus: Literal["sessions", "daily"]
    role: str | None
    said_by: str
    at: datetime
    text: str
    citation: str


class Neighbours(Output):
    entries: list[Neighbour]


class Forgetting(Output):
    id: str
    lookup: str = Field(description="It, and its neighbours that went with it.")
    corpus: str
    text: str
    said_by: str
    forgotten_at: datetime
    others: int = Field(description="How many entries went with it.")


class Forgettings(Output):
    forgotten: list[Forgetting]


class Change(Output):
    at: datetime
    actor: str
    action: str
    changed: list[str]


class Changes(Output):
    changes: list[Change]


class ActivityInput(Input):
    days: int | None = Field(None, ge=1, le=90, description="30 by default.")


class Day(Output):
    day: date
    captured: int
    recalls: int
    injections: int


class Days(Output):
    days: list[Day]


class NamedWorkspace(Output):
    name: str
    created_at: datetime


class Workspaces(Output):
    workspaces: list[NamedWorkspace]


BROWSE = Operation(
    "memory_browse", "The memories, newest first.", BrowseInput, MemoryPage, "read", rows="memories"
)
DOCUMENTS = Operation(
    "document_list", "The sessions or the daily notes.", DocumentsInput, Documents, "read", rows="documents"
)
AROUND = Operation(
    "memory_around", "A message with those around it.", AroundInput, Neighbours, "read", rows="entries"
)
FORGOTTEN = Operation(
    "forgotten_list", "What can be restored.", PageInput, Forgettings, "read", rows="forgotten"
)
AUDIT = Operation(
    "memory_audit", "Who changed an entry, and when.", LookupInput, Changes, "read", rows="changes"
)
ACTIVITY = Operation(
    "activity_list", "Captures and recalls by day.", ActivityInput, Days, "read", rows="days"
)
WORKSPACES = Operation(
    "workspace_list", "The user's workspaces.", Nothing, Workspaces, "read", rows="workspaces"
)
