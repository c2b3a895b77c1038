"""Searching."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from anchor.operations.base import Corpus, Input, MemoryType, Moment, Name, Operation, Output, Query


class SearchInput(Input):
    query: Query = Field(min_length=1, description="A question or some words.")
    corpus: Literal["memory", "sessions", "daily", "wiki", "all"] | None = Field(
        None, description="memory (the default) takes in daily notes; sessions is past conversations."
    )
    max_results: int | None = Field(None, ge=1, le=100)
    min_score: float | None = Field(None, ge=0, le=1)
    since: Moment | None = Field(None, description="Only what was said from this time on.")
    until: Moment | None = Field(None, description="Only what was said before this time.")
    type: MemoryType | None = None
    tag: Name | None = None
    speaker: Name | None = None
    session: Name | None = None
    include_history: bool | None = Field(None, description="Add memories that no longer hold.")
    as_of: Moment | None = Field(None, description="What held at this time.")
    explain: bool | None = Field(None, description="Give each signal's share of the score.")


class Hit(Output):
    path: str
    start_line: int
    end_line: int
    score: float
    snippet: str
    corpus: Literal[Corpus, "history"]
    citation: str
    id: str
    message_id: str | None = None
    speaker: str | None = None
    at: datetime | None = None
    signals: dict[str, float] | None = None


class Hits(Output):
    results: list[Hit]


SEARCH = Operation(
    "memory_search",
    "Search memories, notes and past conversations.",
    SearchInput,
    Hits,
    "read",
    rows="results",
    tool=True,
    embeds="query",
)
