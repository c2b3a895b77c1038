"""How fast memories are derived with no model."""

import uuid
from collections.abc import Iterator
from dataclasses import replace

from anchor.memory import Memory
from bench.corpus import Message
from bench.lab import Lab, retain
from bench.measures import Figure, milliseconds

MESSAGES = 20_000
PER_SECOND = 1000
STATEMENT_EVERY = 50


def measure(lab: Lab) -> Iterator[Figure]:
    size = min(MESSAGES, lab.sizes.large)
    with lab.connect(f"extraction-{uuid.uuid4().hex}") as memory:
        # Extraction begins behind the first write, so capture is timed with it.
        milliseconds_in_all = milliseconds(lambda messages: _take(memory, messages), list(_talk(lab, size)))
        yield Figure(
            f"capture and extraction, {size:,} messages",
            size * 1000 / milliseconds_in_all,
            "/s",
            at_least=PER_SECOND,
        )
        rate = size * 1000 / milliseconds(Memory.rebuild, memory)
        yield Figure(f"rebuild, {size:,} messages", rate, "/s", at_least=PER_SECOND)


def _take(memory: Memory, messages: list[Message]) -> None:
    retain(memory, messages)
    memory.sync()


def _talk(lab: Lab, size: int) -> Iterator[Message]:
    """The haystack, with statements mixed in that add memories and revise them, out of order."""
    for number, message in enumerate(lab.haystack.messages(size)):
        turn, rest = divmod(number, STATEMENT_EVERY)
        statement = f"I moved to Town{turn}." if turn % 10 == 0 else f"I like hobby{turn}."
        yield message if rest else replace(message, role="user", text=statement)
