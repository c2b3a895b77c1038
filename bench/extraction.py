"""How fast memories are derived with no model."""

import uuid
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import groupby

from pydantic_core import to_json

from anchor.memory import Memory
from bench.corpus import Message
from bench.lab import USER, Lab
from bench.measures import Figure, milliseconds

MESSAGES = 20_000
STATEMENT_EVERY = 50


def measure(lab: Lab) -> Iterator[Figure]:
    size, workspace = min(MESSAGES, lab.sizes.large), f"extraction-{uuid.uuid4().hex}"
    # Stored through SQL, since the adapter would begin to extract at once.
    lab.sql.execute("select anchor.use_scope(%s, %s)", [USER, workspace])
    for session, messages in groupby(_talk(lab, size), lambda message: message.session):
        lab.sql.execute("select anchor.retain(%s, %s)", [session, to_json([*map(asdict, messages)]).decode()])
    with lab.connect(workspace) as memory:
        for name, work in (("extraction", Memory.sync), ("rebuild", Memory.rebuild)):
            rate = size * 1000 / milliseconds(work, memory)
            yield Figure(f"{name}, {size:,} messages", rate, "/s", at_least=1000)


def _talk(lab: Lab, size: int) -> Iterator[Message]:
    """The haystack, with statements mixed in that add memories and revise them, out of order."""
    for number, message in enumerate(lab.haystack.messages(size)):
        turn, rest = divmod(number, STATEMENT_EVERY)
        statement = f"I moved to Town{turn}." if turn % 10 == 0 else f"I like hobby{turn}."
        yield message if rest else replace(message, role="user", text=statement)
