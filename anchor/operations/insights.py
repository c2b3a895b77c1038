"""Insights: what needs a look."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from anchor.operations.base import Input, Operation, Output

Kind = Literal["upcoming", "contradiction", "stale", "duplicate"]


class InsightListInput(Input):
    kind: Kind | None = Field(None, description="Only this kind.")
    limit: int | None = Field(None, ge=1, le=1000, description="50 by default.")


class Source(Output):
    id: str
    citation: str
    content: str


class Insight(Output):
    id: str
    kind: Kind
    text: str
    action: str = Field(description="What accepting it does.")
    at: datetime
    sources: list[Source] = Field(description="The earlier first.")


class Insights(Output):
    insights: list[Insight]


class InsightInput(Input):
    id: UUID


class Settled(Output):
    id: str
    kind: Kind


LIST = Operation(
    "insight_list",
    "Dates coming up, contradictions, stale tasks and duplicates.",
    InsightListInput,
    Insights,
    "read",
    rows="insights",
    extra_tool=True,
)
ACCEPT = Operation(
    "insight_accept",
    "Act on an insight: end the earlier memory or the stale task, or keep the date at hand.",
    InsightInput,
    Settled,
    "write",
    extra_tool=True,
)
DISMISS = Operation(
    "insight_dismiss", "Put an insight away for good.", InsightInput, Settled, "write", extra_tool=True
)
