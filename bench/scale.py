"""Whether search stays quick and complete as a workspace, or the database around it, grows."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.corpus import Message, Question
from bench.lab import Lab, search
from bench.latency import figures, time_anchor
from bench.measures import Figure, first_ten, recall, time_searches

NEIGHBOUR_MESSAGES = 32
NEEDLES = 25


def measure_crowd(lab: Lab) -> Iterator[Figure]:
    """The small workspace is alone only if this part is the first in its database."""
    small = lab.haystack_of(lab.sizes.small)
    alone = {mode: time_anchor(lab, small, mode) for mode in lab.modes}
    for number in range(lab.sizes.neighbours):
        lab.fill(name := f"neighbour-{number}", lab.haystack.filler(NEIGHBOUR_MESSAGES, "early"))
        if "hybrid" in lab.modes:
            lab.embed(name)
    for mode in lab.modes:
        name = f"search p50, among {lab.sizes.neighbours:,} other workspaces: times its figure alone, {mode}"
        yield Figure(name, time_anchor(lab, small, mode).p50 / alone[mode].p50, "x", at_most=2)


def measure_huge(lab: Lab) -> Iterator[Figure]:
    """By keyword only: embedding a million messages takes hours."""
    size, name, needles = lab.sizes.huge, huge_workspace(lab), _needles(lab)
    large = time_anchor(lab, lab.haystack_of(lab.sizes.large), "keyword")
    with lab.connect(name) as memory:  # No sync: a search of sessions needs none of the background work.
        huge = time_searches(partial(search, memory), lab.haystack.questions)
    yield from figures(size, "Anchor keyword", huge)
    for percentile, ours, before in zip(huge._fields, huge, large, strict=True):
        of = f"{size:,} messages: times the figure at {lab.sizes.large:,}"
        yield Figure(f"search {percentile}, {of}", ours / before, "x", at_most=2)
    with lab.connect(name) as memory:
        for kind, pairs in needles.items():
            questions = [question for _, question in pairs]
            share = recall(questions, [search(memory, question.text) for question in questions], first_ten)
            yield Figure(f"needles found, {size:,} messages: {kind}", share, at_least=1)


def huge_workspace(lab: Lab) -> str:
    size, hidden = lab.sizes.huge, [message for kind in _needles(lab).values() for message, _ in kind]
    lab.fill(name := f"needles-{size}", _scatter(hidden, lab.haystack.messages(size - len(hidden)), size))
    return name


def workspaces(lab: Lab) -> Iterator[tuple[str, str]]:
    """Each size in words, with the name of a workspace that has no background work left."""
    named = {f"{size:,} messages": lab.haystack_of(size) for size in (1000, lab.sizes.large)}
    named[f"{lab.sizes.huge:,} messages"] = huge_workspace(lab)
    named[f"{lab.sizes.memories:,} memories"] = lab.with_memories("memories", lab.sizes.memories)
    for size, workspace in named.items():
        lab.open(workspace).close()
        yield size, workspace


def _needles(lab: Lab) -> dict[str, list[tuple[Message, Question]]]:
    """Each is asked for by all of its words, in another order."""
    chance, sample = random.Random(0), list(lab.haystack.filler(5000, "early"))
    counts = Counter(word for message in sample for word in message.text.lower().split())
    stemmed = lab.sql.execute(
        "select word from unnest(%s::text[]) as word where length(to_tsvector('english', word)) = 1",
        [[word for word, _ in counts.most_common(300) if word.isalpha()]],
    )
    common = [word for (word,) in stemmed][:60]

    def needle(name: str, words: list[str]) -> tuple[Message, Question]:
        message = replace(chance.choice(sample), id=name, text=" ".join(words))
        return message, Question(" ".join(chance.sample(words, len(words))), frozenset({name}))

    def rare() -> str:
        return "".join(chance.choices("bcdfghklmnprtvz", k=9))

    return {
        "one rare word": [needle(f"rare-{n}", [*chance.sample(common, 4), rare()]) for n in range(NEEDLES)],
        "only common words": [needle(f"common-{n}", chance.sample(common, 6)) for n in range(NEEDLES)],
    }


def _scatter(needles: list[Message], messages: Iterator[Message], size: int) -> Iterator[Message]:
    waiting = random.Random(0).sample(needles, len(needles))
    for number, message in enumerate(messages):
        yield message
        if waiting and number % (size // (len(needles) + 2)) == 0:
            needle = waiting.pop()
            yield replace(message, id=needle.id, text=needle.text)
