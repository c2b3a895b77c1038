"""One write against a bare committed insert, and what memory adds to a turn. It adds to the haystacks."""

import uuid
from collections.abc import Callable, Iterator
from functools import partial

from anchor.memory import Memory
from bench.lab import Lab
from bench.measures import Figure, Latency, milliseconds, time_each

WRITES = 200
LONGEST_TURN_MS = 25


def measure(lab: Lab) -> Iterator[Figure]:
    lab.sql.execute(
        "create table if not exists bare (id bigint generated always as identity primary key, text text)"
    )
    insert = partial(lab.sql.execute, "insert into bare (text) values (%s)", prepare=False)
    mode = lab.modes[-1]
    for size in (lab.sizes.small, lab.sizes.large):
        writes: dict[str, Callable[[Memory, list[str]], object]] = {"memory_store": _store, "retain": _retain}
        for operation, write in writes.items():
            with lab.open(lab.haystack_of(size), mode) as memory:
                # In turns, so that both meet the disk in the same state.
                times = [
                    (milliseconds(insert, texts[:1]), milliseconds(partial(write, memory), texts))
                    for texts in _exchanges(lab, WRITES)
                ]
            bare, ours = (Latency.of(column).p50 for column in zip(*times, strict=True))
            name = f"{operation} p50, {size:,} messages"
            yield Figure(f"{name}: Anchor {mode}", ours, "ms")
            yield Figure(f"{name}: times a bare insert of {bare:.2f} ms", ours / bare, "x", at_most=4)


def measure_turns(lab: Lab) -> Iterator[Figure]:
    prompts = [question.text for question in lab.haystack.questions]
    for mode in lab.modes:
        turns = [
            [prompt, reply] for prompt, (_, reply) in zip(prompts, _exchanges(lab, len(prompts)), strict=True)
        ]
        with lab.open(lab.haystack_of(lab.sizes.large), mode) as memory:
            latency = time_each(partial(_take_turn, memory), turns)
            memory.forget(session="live", purge=True)
        name = f"{lab.sizes.large:,} messages: Anchor {mode}"
        yield Figure(f"recall and capture p50, {name}", latency.p50, "ms", at_most=LONGEST_TURN_MS)
        yield Figure(f"recall and capture p95, {name}", latency.p95, "ms")


def _exchanges(lab: Lab, count: int) -> list[list[str]]:
    """Texts that no earlier run has stored."""
    texts = [message.text for message in lab.haystack.filler(2 * count, uuid.uuid4().hex)]
    return [texts[n : n + 2] for n in range(0, len(texts), 2)]


def _store(memory: Memory, texts: list[str]) -> None:
    memory.store(texts[0])


def _retain(memory: Memory, texts: list[str], session: str = "writes") -> None:
    pairs = zip(("user", "assistant"), texts, strict=True)
    memory.retain(session, [{"id": uuid.uuid4().hex, "role": role, "text": text} for role, text in pairs])


def _take_turn(memory: Memory, texts: list[str]) -> None:
    memory.recall_context("live", texts[0])
    _retain(memory, texts, "live")
