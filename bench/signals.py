"""What each ranking signal earns, and whether weights fitted on some conversations hold on the others.

Each question's first 100 hits are fetched once, with `explain`, and ordered again under other weights.
"""

import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anchor.memory import Memory
from bench.corpus import Question
from bench.lab import Lab
from bench.measures import Figure

SIGNALS = "words complete phrase neighbours session speaker date role personal recency meaning nearby"
NAMES = SIGNALS.split()
FOLDS = 5
Numbers = NDArray[np.float64]


class Ranking(NamedTuple):
    data_set: str
    fold: int
    signals: Numbers
    gains: Numbers

    def recall(self, weights: Numbers) -> float:
        return float(self.gains[np.argsort(-self.signals @ weights, kind="stable")[:10]].sum())


def measure(lab: Lab) -> Iterator[Figure]:
    for mode in lab.modes:
        rankings = list(_rankings(lab, mode))
        shipped = np.ones(len(NAMES))
        trials = {"shipped weights": [shipped] * FOLDS}
        trials["cross-validated"] = [_fit([r for r in rankings if r.fold != fold]) for fold in range(FOLDS)]
        for name, only in zip(NAMES, np.eye(len(NAMES)), strict=True):
            trials[f"without {name}"] = [shipped - only] * FOLDS
        for data_set in lab.data:
            for trial, weights in trials.items():
                mean = statistics.fmean(r.recall(weights[r.fold]) for r in rankings if r.data_set == data_set)
                yield Figure(f"recall@10, {data_set}, {mode}: {trial}", mean)


def _rankings(lab: Lab, mode: str) -> Iterator[Ranking]:
    for data_set, conversations in lab.data.items():
        for number, talk in enumerate(conversations):
            lab.fill(workspace := f"{data_set}-{talk.name}", talk.messages)
            with lab.open(workspace, mode) as memory:
                for question in talk.questions:
                    if question.evidence:
                        yield Ranking(data_set, number % FOLDS, *_explained(memory, question))


def _explained(memory: Memory, question: Question) -> tuple[Numbers, Numbers]:
    asked = {"query": question.text, "corpus": "sessions", "maxResults": 100, "explain": True}
    hits = [hit for hit in memory.call("memory_search", asked)["results"] if hit["score"]]
    shares = np.array([[hit["signals"].get(name, 0) for name in NAMES] for hit in hits]).reshape(
        -1, len(NAMES)
    )
    scores = np.array([hit["score"] for hit in hits])
    # A score goes with the square of the signals' sum, and the best hit's sum is about ten.
    signals = 10 * shares / np.sqrt(scores * scores.max(initial=0))[:, None]
    return signals, np.array([hit.get("messageId") in question.evidence for hit in hits]) / len(
        question.evidence
    )


def _fit(rankings: Sequence[Ranking]) -> Numbers:
    """Newton's method on a softmax loss, from zero. Each data set counts the same."""
    useful = [r for r in rankings if r.gains.any()]
    sizes = {name: sum(r.data_set == name for r in useful) for name in {r.data_set for r in useful}}
    weights = np.zeros(len(NAMES))
    for _ in range(12):
        slope, curvature = 0.01 * weights, 0.01 * np.eye(len(NAMES))
        for data_set, _fold, signals, gains in useful:
            chances = np.exp(signals @ weights - (signals @ weights).max())
            centred = signals - (chances := chances / chances.sum()) @ signals
            slope -= gains @ centred / sizes[data_set]
            curvature += gains.sum() * (centred.T * chances) @ centred / sizes[data_set]
        weights -= 0.5 * np.linalg.solve(curvature, slope)
    return weights
