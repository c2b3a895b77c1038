"""Recalling: on request, and before each turn."""

from typing import Literal

from pydantic import Field

from anchor.operations.base import (
    MAX_BATCH_CHARACTERS,
    MAX_QUERY,
    Corpus,
    Input,
    MemoryType,
    Moment,
    Name,
    Operation,
    Output,
    Query,
)
from anchor.operations.search import Hits


class RecallInput(Input):
    query: Query | None = None
    max_results: int | None = Field(None, ge=1, le=100)


class ContextInput(Input):
    session: Name
    prompt: str = Field(max_length=MAX_BATCH_CHARACTERS)
    budget: Literal["low", "mid", "high"] | None = Field(None, description="How many hits are considered.")
    max_tokens: int | None = Field(None, ge=1, le=100_000, description="1,024 by default.")
    top_k: int | None = Field(None, ge=1)
    types: list[Literal[Corpus, MemoryType]] | None = Field(None, description="Corpora or memory types.")
    max_query_chars: int | None = Field(None, ge=1, le=MAX_QUERY, description="800 by default.")
    preamble: str | None = Field(None, max_length=2000)
    live_since: Moment | None = Field(
        None, description="The model has this session's messages from then on. By default, all of them."
    )
    snapshot_chars: int | None = Field(None, ge=500, description="The model has a MEMORY.md of this budget.")


class Context(Output):
    text: str
    count: int


RECALL = Operation(
    "memory_recall",
    "With a query, search the memories; with none, list the most important.",
    RecallInput,
    Hits,
    "read",
    rows="results",
    tool=True,
    embeds="query",
)
CONTEXT = Operation(
    "recall_context",
    "The block of memories to put before a prompt; empty when nothing is relevant.",
    ContextInput,
    Context,
    "read",
    embeds="prompt",
)
