"""Reading a session as messages."""

from datetime import datetime

from pydantic import Field

from anchor.operations.base import Input, Name, Operation, Output


class MessagesInput(Input):
    session: Name
    agent: Name | None = None
    start: int | None = Field(None, description="The first position. They count from 1.")
    end: int | None = Field(None, description="The last position.")


class Said(Output):
    id: str
    message_id: str
    position: int
    role: str
    said_by: str
    at: datetime
    text: str
    citation: str


class Messages(Output):
    messages: list[Said]


MESSAGES = Operation(
    "session_messages", "Up to 1,000 messages of a session.", MessagesInput, Messages, "read", rows="messages"
)
