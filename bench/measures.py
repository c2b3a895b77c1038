"""What is measured, the same way for every product."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from bench.corpus import Question

SHOWN_CHARACTERS = 4096
HITS_FOR_SHOWN_RECALL = 60


class Hit(NamedTuple):
    message_id: str
    characters: int


class Latency(NamedTuple):
    p50: float
    p95: float

    @classmethod
    def of(cls, milliseconds: Sequence[float]) -> Latency:
        cuts = statistics.quantiles(milliseconds, n=20, method="inclusive")
        return cls(cuts[9], cuts[18])


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def amount(self) -> str:
        digits = 3 if not self.unit else 0 if self.value >= 100 else 1 if self.value >= 2 else 2
        return f"{self.value:,.{digits}f} {self.unit}".strip()

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)


def first_ten(hits: list[Hit]) -> set[str]:
    return set(list(dict.fromkeys(hit.message_id for hit in hits))[:10])


def shown(hits: list[Hit]) -> set[str]:
    ends = accumulate(hit.characters for hit in hits)
    return {hit.message_id for hit, end in zip(hits, ends, strict=True) if end <= SHOWN_CHARACTERS}


def recall(
    questions: Sequence[Question], answers: Sequence[list[Hit]], counted: Callable[[list[Hit]], set[str]]
) -> float:
    return statistics.fmean(
        len(question.evidence & counted(hits)) / len(question.evidence)
        for question, hits in zip(questions, answers, strict=True)
        if question.evidence
    )


def milliseconds[Input](action: Callable[[Input], object], given: Input) -> float:
    start = time.perf_counter()
    action(given)
    return (time.perf_counter() - start) * 1000


def time_each[Input](action: Callable[[Input], object], inputs: Iterable[Input]) -> Latency:
    return Latency.of([milliseconds(action, given) for given in inputs])


def time_searches(search: Callable[[str], object], questions: Sequence[Question]) -> Latency:
    """One pass warms the caches and the next is timed, as memory_core.mjs does."""
    texts = [question.text for question in questions]
    time_each(search, texts)
    return time_each(search, texts)
