"""Forgetting, and undoing it."""

from pydantic import AliasChoices, Field

from anchor.operations.base import Input, Lookup, Name, Operation, Output, Query
from anchor.operations.memories import LookupInput
from anchor.operations.search import Hit


class ForgetInput(Input):
    lookup: Lookup | None = Field(
        None,
        validation_alias=AliasChoices("lookup", "path", "id"),
        description="An id or citation. A bare session or note path names all of it.",
    )
    query: Query | None = Field(None, description="Only lists candidates.")
    purge: bool | None = Field(None, description="Erase for good.")
    session: Name | None = Field(None, description="Forget a whole session.")
    sender: Name | None = Field(None, description="Forget all that this sender said.")
    everything: bool | None = Field(None, description="Forget the whole workspace.")


class Forgotten(Output):
    deleted: int
    ids: list[str]
    withdrawn: int = Field(description="Messages and notes that went with it.")
    candidates: list[Hit] | None = None
    copies: list[str] | None = Field(None, description="Where purged text may remain.")


class Restored(Output):
    restored: int


class Texts(Output):
    texts: list[str]


FORGET = Operation(
    "memory_forget",
    "Forget a memory or message, with the talk that it came from.",
    ForgetInput,
    Forgotten,
    "write",
    tool=True,
)
RESTORE = Operation("memory_restore", "Undo a forgetting.", LookupInput, Restored, "write")
PREVIEW = Operation(
    "purge_preview", "The texts that a purge of one memory would erase.", LookupInput, Texts, "write"
)
