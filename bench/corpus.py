"""Labelled conversations, and workspaces of any size made from them."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter

SESSION_LENGTH = 40
LONGEST_SPLICED_TURN = 400
MEMORY_TYPES = ("fact", "note", "preference", "fact", "identity", "task", "decision")


@dataclass(frozen=True)
class Message:
    id: str
    session: str
    role: str
    speaker: str | None
    at: datetime
    text: str

    @property
    def line(self) -> str:
        """The message as a line of a Markdown transcript."""
        return f"{self.speaker or self.role}: {' '.join(self.text.split())}"


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]


@dataclass(frozen=True)
class Conversation:
    name: str
    messages: list[Message]
    questions: list[Question]


DataSets = dict[str, list[Conversation]]


def load(folder: Path) -> DataSets:
    """Each JSON file of the folder is a data set: a list of conversations."""
    reader = TypeAdapter(list[Conversation])
    return {path.stem: reader.validate_json(path.read_bytes()) for path in sorted(folder.glob("*.json"))}


class Haystack:
    """One labelled conversation hidden among halves of the other conversations' turns, spliced together.

    The filler has the same speakers and dates, so neither gives the labelled messages away.
    """

    def __init__(self, data: DataSets) -> None:
        conversations = max(data.values(), key=lambda found: sum(len(c.questions) for c in found))
        self.labelled, *others = conversations
        self.questions = [question for question in self.labelled.questions if question.evidence][:150]
        self.unseen_questions = [
            q for found in data.values() for c in found if c is not self.labelled for q in c.questions
        ]
        self._turns = [
            message.text.split()
            for conversation in others or conversations
            for message in conversation.messages
            if len(message.text) <= LONGEST_SPLICED_TURN
        ]

    def messages(self, count: int) -> Iterator[Message]:
        """The labelled messages stand in the middle, so a bias to old or new rows does not help."""
        labelled = self.labelled.messages[:count]
        missing = count - len(labelled)
        yield from self.filler(missing // 2, "early")
        yield from labelled
        yield from self.filler(missing - missing // 2, "late")

    def memories(self, count: int) -> Iterator[dict[str, object]]:
        """Spliced sentences, and one in ten that names people or a date, as the graph and insights need."""
        for number, message in enumerate(self.filler(count, "memories")):
            name = "".join(chr(ord("a") + int(digit)) for digit in str(number)).title() + "ra"
            special = (f"{name} works at {name}ton.", f"{name}'s birthday is on {number % 28 + 1} May.")
            yield {
                "content": special[number % 20] if number % 20 < 2 else f"{message.text[:160]} ({number})",
                "type": MEMORY_TYPES[number % len(MEMORY_TYPES)],
                "importance": number % 101,
            }

    def filler(self, count: int, seed: str) -> Iterator[Message]:
        """A shorter run is the start of a longer one with the same seed."""
        chance = random.Random(seed)
        models = self.labelled.messages
        for number in range(count):
            session, place = divmod(number, SESSION_LENGTH)
            if place == 0:
                first = chance.randrange(len(models))
                start = models[0].at + (models[-1].at - models[0].at) * chance.random()
            head, tail = chance.choice(self._turns), chance.choice(self._turns)
            yield replace(
                models[(first + place) % len(models)],
                id=f"{seed}-{number}",
                session=f"{seed}-{session}",
                at=start + timedelta(seconds=place),
                text=" ".join(head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]),
            )
