"""Made-up conversations for a run without a data folder. They exercise speed; their recall means little."""

import random
import re
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pydoc_data.topics import topics

from bench.corpus import Conversation, DataSets, Message, Question

FUNCTION_WORDS = ["the", "a", "to", "and", "I", "you", "it", "of", "was", "with", "my", "that"]
# Real words, since the embedding model is not asked about text that it would not understand.
VOCABULARY = sorted(set(re.findall(r"\b[a-z]{5,12}\b", " ".join(topics.values()))))
ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(VOCABULARY))))


def generate() -> DataSets:
    chance = random.Random(0)
    vocabulary = chance.sample(VOCABULARY, len(VOCABULARY))
    return {"generated": [_conversation(f"talk-{number}", vocabulary, chance) for number in range(5)]}


def _conversation(name: str, vocabulary: list[str], chance: random.Random) -> Conversation:
    def words(count: int) -> list[str]:
        return chance.choices(vocabulary, cum_weights=ZIPF, k=count)

    def sentence(content: list[str]) -> str:
        return " ".join(f"{chance.choice(FUNCTION_WORDS)} {word}" for word in content)

    start = datetime(2025, 1, 1, tzinfo=UTC)
    contents = [words(chance.randint(4, 20)) for _ in range(500)]
    messages = [
        Message(
            id=str(number),
            session=f"day-{number // 25}",
            role="user",
            speaker=("Ana", "Ben")[number % 2],
            at=start + timedelta(days=number // 25, seconds=number),
            text=sentence(content) + ".",
        )
        for number, content in enumerate(contents)
    ]
    questions = [
        Question(
            f"What did {messages[number].speaker} say about "
            f"{sentence(chance.sample(contents[number], 2) + words(2))}?",
            frozenset({str(number)}),
        )
        for number in chance.sample(range(len(messages)), 150)
    ]
    return Conversation(name, messages, questions)
