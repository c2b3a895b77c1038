"""Taking in conversations, notes and files."""

import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

from anchor.operations.base import (
    MAX_BATCH,
    MAX_BATCH_CHARACTERS,
    MAX_MESSAGE,
    Caller,
    Content,
    Input,
    Moment,
    Name,
    Operation,
    Output,
    Stored,
    masked_within,
)


def _bounded(batch: Any) -> Any:
    """Refuses a batch that is too large before any of it is masked."""
    if isinstance(batch, list):
        texts = (item.get("text", item.get("content")) for item in batch if isinstance(item, dict))
        if len(batch) > MAX_BATCH or sum(len(t) for t in texts if isinstance(t, str)) > MAX_BATCH_CHARACTERS:
            raise PydanticCustomError(
                "too_large", "A batch holds at most 5,000 items and 16,000,000 characters; send several"
            )
    return batch


class Message(Input):
    # Callers pass on their own records, which have more fields.
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    id: Name = Field(description="Unique in the session.")
    role: Name
    text: Annotated[str, Field(max_length=MAX_MESSAGE), masked_within(MAX_MESSAGE)]
    speaker: str | None = Field(None, max_length=256)
    at: Moment | None = None
    origin: Name | None = Field(
        None, description="Set on a machine's turn, which is skipped for this reason."
    )
    caller: Caller | None = Field(None, description="Whose turn it was, if not this call's caller's.")


class RetainInput(Input):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    session: Name
    messages: Annotated[list[Message], BeforeValidator(_bounded)]
    agent: Name | None = None
    session_key: str | None = Field(None, max_length=1024)
    cursor: str | None = Field(None, max_length=10_000)
    trigger: Name | None = None


class Taken(Stored):
    stored: int
    skipped: int
    skipped_by: dict[str, int]


class CursorsInput(Input):
    agent: Name | None = None


class Cursor(Output):
    session: str
    cursor: str


class Cursors(Output):
    cursors: list[Cursor]


class LogInput(Input):
    content: Content
    date: datetime.date | None = Field(None, description="Today by default.")


class Logged(Stored):
    path: str
    line: int


class Block(Input):
    title: Annotated[str, Field(max_length=1000), masked_within(1000)] | None = None
    content: Content


class ImportInput(Input):
    source: str = Field(min_length=1, max_length=4096, description="The file's name.")
    blocks: Annotated[list[Block], BeforeValidator(_bounded)]
    daily: Name | None = Field(None, description="The path of the daily note that the blocks belong to.")


class RestoredInput(Input):
    contents: list[Content] = Field(max_length=100, description="The blocks, as they read from the file.")
    daily: Name | None = Field(None, description="The path of the daily note that they were written to.")


class StampsInput(Input):
    imported: dict[Name, Name] | None = Field(None, description="Files that were just imported.")


class Stamps(Output):
    stamps: dict[str, str]


class Marked(Output):
    marked: int


RETAIN = Operation("retain", "Store a session's messages, each once.", RetainInput, Taken, "write")
CURSORS = Operation(
    "capture_cursors", "Where capture stopped in each session.", CursorsInput, Cursors, "read", rows="cursors"
)
LOG = Operation("memory_log", "Append to the day's note.", LogInput, Logged, "write", tool=True)
IMPORT = Operation("import_blocks", "Take in the blocks of a file, each once.", ImportInput, Taken, "write")
RESTORED = Operation(
    "mark_restored", "Keep blocks written to a file from being imported back.", RestoredInput, Marked, "admin"
)
STAMPS = Operation("file_stamps", "Which files are imported as they stand.", StampsInput, Stamps, "write")
