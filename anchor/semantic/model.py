"""An embedder held to deadlines, so that no search waits twice for one that is down."""

import math
import operator
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any

from anchor.errors import AnchorError
from anchor.semantic.embedder import Embedder, Vector

QUERY_SECONDS = 2.0
BATCH_SECONDS = 30.0
REST_SECONDS = 30.0

# Some models put all text close together. With the mean of these taken off, unrelated texts have a cosine
# near 0 under any model, and one threshold serves. Changing them makes stored vectors stale.
_UNRELATED = (
    "The meeting was moved to Thursday afternoon.",
    "I think I left my keys at home.",
    "What is my favourite colour?",
    "Rain is expected along the coast.",
    "She scored twice in the second half.",
    "Thanks, that sounds good to me!",
    "The function returns an empty list.",
    "Where did we put the invoice?",
    "Add the flour and stir until smooth.",
    "My brother plays the violin.",
    "Prices rose again last year.",
    "Can you tell me how this works?",
    "The train to the airport is late.",
    "I have had a headache since yesterday.",
    "Whales migrate thousands of miles.",
    "The treaty ended a long war.",
)


class Model:
    """Gives vectors as pgvector's text."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.problem: str | None = None
        self._centre: Vector = []
        self._starting: Future[int] | None = None
        self._check: Future[Any] | None = None
        self._rest_until = 0.0
        self._lock = threading.Lock()
        self._closed: Future[Any] = Future()

    def start(self, *, at_once: bool = False) -> Future[int]:
        """Download and load it in the background; a failed start is tried again after a rest.

        The result is the number of dimensions.
        """
        with self._lock:
            stale = self._starting and self._starting.done() and not self._centre
            if not self._starting or (stale and (at_once or not self.is_resting())):
                self._starting = self._spawn(self._find_centre)
            return self._starting

    def is_resting(self) -> bool:
        return time.monotonic() < self._rest_until

    @property
    def dimensions(self) -> int | None:
        return len(self._centre) or None

    def await_start(self) -> int:
        """Waits for as long as a download takes. Returns the number of dimensions."""
        seconds = BATCH_SECONDS if self.embedder.is_at_hand() else None
        return self._wait(self.start(at_once=True), seconds)

    def embed(self, texts: Sequence[str]) -> list[str]:
        return self._wait(self._spawn(lambda: self._embed(texts)), BATCH_SECONDS)

    def embed_query(self, query: str) -> str | None:
        """None when the search had better go by words alone."""
        starting = self.start()
        if self.problem:
            self._check_again()
        if self.problem or not self.embedder.is_at_hand():
            return None

        def embed() -> str | None:
            starting.result()
            return self._embed([query])[0] if self.embedder.understands(query) else None

        try:
            here = starting.done() and not self.embedder.may_hang
            return self._wait(self._spawn(embed, here), QUERY_SECONDS)
        except AnchorError:
            return None

    def try_out(self) -> None:
        """Sets `problem`, if there is one. A slow machine gets more time to load it than a search gives."""
        with suppress(AnchorError):
            if not self.problem:
                self._wait(self.start(), 5 * QUERY_SECONDS)
        self.embed_query(_UNRELATED[0])

    def close(self) -> None:
        """Release whoever waits."""
        with self._lock:
            if not self._closed.done():
                self._closed.set_result(None)

    def _check_again(self) -> None:
        """Nobody waits for this call. If it is quick, it clears the problem."""
        with self._lock:
            if self._centre and not self.is_resting() and (not self._check or self._check.done()):
                self._rest_until = time.monotonic() + REST_SECONDS
                self._check = self._spawn(lambda: self._embed(_UNRELATED[:1]))

    def _find_centre(self) -> int:
        vectors = self._unit_vectors(_UNRELATED)
        self._centre = [sum(column) / len(vectors) for column in zip(*vectors, strict=True)]
        self._rest_until = 0.0  # A search may have given up on a start that was only slow.
        self._check_again()
        return len(self._centre)

    def _embed(self, texts: Sequence[str]) -> list[str]:
        centre, began = self._centre, time.monotonic()
        vectors = self._unit_vectors(texts)
        if any(len(vector) != len(centre) for vector in vectors):
            self._centre = []
            raise ValueError("its number of dimensions has changed")
        if time.monotonic() - began < QUERY_SECONDS:
            self.problem, self._rest_until = None, 0.0
        layout = f"[{','.join(['%.5f'] * len(centre))}]"
        return [layout % tuple(map(operator.sub, vector, centre, strict=True)) for vector in vectors]

    def _unit_vectors(self, texts: Sequence[str]) -> list[Vector]:
        vectors = self.embedder.embed(texts)
        lengths = [math.hypot(*vector) for vector in vectors]
        if len(vectors) != len(texts) or not all(0 < length < math.inf for length in lengths):
            raise ValueError("it did not give a usable vector for each text")
        return [[x / length for x in vector] for vector, length in zip(vectors, lengths, strict=True)]

    def _spawn[Result](self, work: Callable[[], Result], here: bool = False) -> Future[Result]:
        """Not an executor, whose threads would hold up the exit for as long as an endpoint hangs."""
        future: Future[Result] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except AnchorError as error:
                future.set_exception(self._fail(str(error)))
            except Exception as error:  # An embedder may be anyone's code.
                future.set_exception(self._fail(f"{self.embedder.name} failed: {error}. Check the model."))

        if here:
            run()
        else:
            threading.Thread(target=run, name="anchor-embedding", daemon=True).start()
        return future

    def _wait[Result](self, future: Future[Result], seconds: float | None) -> Result:
        wait([future, self._closed], seconds, FIRST_COMPLETED)
        if future.done():
            return future.result()
        raise self._fail(f"{self.embedder.name} gave no answer within {seconds} seconds. Check its server.")

    def _fail(self, problem: str) -> AnchorError:
        self.problem, self._rest_until = problem, time.monotonic() + REST_SECONDS
        return AnchorError("unavailable", problem)
