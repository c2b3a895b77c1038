"""What every part of the benchmark works with: the data, a database, and Anchor's public API."""

import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import psycopg

import anchor
from anchor.memory import Memory
from anchor.semantic.config import DEFAULT_MODEL
from bench.corpus import DataSets, Haystack, Message
from bench.embeddings import CachedEmbedder, serve
from bench.measures import Hit, milliseconds

USER = "bench"


@dataclass(frozen=True)
class Sizes:
    """Messages in a workspace, and the number of other workspaces around the small one."""

    small: int = 600
    large: int = 100_000
    huge: int = 1_000_000
    memories: int = 50_000
    neighbours: int = 1000
    import_megabytes: int = 1000


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass
class Lab:
    url: str
    folder: Path
    data: DataSets
    sizes: Sizes
    modes: tuple[str, ...]
    peers: bool

    @cached_property
    def haystack(self) -> Haystack:
        return Haystack(self.data)

    @cached_property
    def sql(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, autocommit=True)

    def disconnect(self) -> None:
        self.sql.close()
        del self.sql

    @cached_property
    def _embedder(self) -> CachedEmbedder:
        return CachedEmbedder(timed={question.text for question in self.haystack.questions})

    def endpoint(self, mode: str, longest: int | None = None) -> AbstractContextManager[str | None]:
        """The URL at which memory-core gets our embedder, for texts cut to a length."""
        return serve(self._embedder, longest) if mode == "hybrid" else nullcontext()

    def connect(self, workspace: str, mode: str = "keyword", *, settings: str = "") -> Memory:
        url = psycopg.conninfo.make_conninfo(self.url, options=settings)
        model = DEFAULT_MODEL if mode == "hybrid" else "off"
        # Settings make for slow searches, which the outage guard would cut short.
        return anchor.connect(
            url, user=USER, workspace=workspace, time_zone="UTC", embeddings=model, guard=not settings
        )

    def fill(self, workspace: str, messages: Iterable[Message]) -> Cost:
        def store() -> float:
            with self.connect(workspace) as memory:
                return retain(memory.live(), messages)

        return self._once(f"{workspace}.filled", store)

    def embed(self, workspace: str) -> Cost:
        """Stored texts take their vectors from the cache. Queries never do."""

        def sync() -> float:
            with anchor.connect(
                self.url, user=USER, workspace=workspace, embeddings=self._embedder
            ) as memory:
                return milliseconds(Memory.sync, memory) / 1000

        return self._once(f"{workspace}.embedded", sync)

    def open(self, workspace: str, mode: str = "keyword", *, settings: str = "") -> Memory:
        """A filled workspace, with no background work left."""
        if mode == "hybrid":
            self.embed(workspace)
        memory = self.connect(workspace, mode, settings=settings)
        memory.sync()
        if mode == "hybrid" and (semantic := memory.status().semantic).state != "ready":
            raise RuntimeError(f"The semantic layer is not ready: {semantic}")
        return memory

    def haystack_of(self, size: int) -> str:
        """The name of a workspace with this many messages."""
        self.fill(name := f"haystack-{size}", self.haystack.messages(size))
        return name

    def with_memories(self, workspace: str, count: int) -> str:
        def store() -> float:
            with self.connect(workspace) as memory:
                return (
                    sum(
                        milliseconds(partial(memory.call, "memory_store"), m)
                        for m in self.haystack.memories(count)
                    )
                    / 1000
                )

        self._once(f"{workspace}.memories", store)
        return workspace

    def environment(self, mode: str = "keyword") -> dict[str, str]:
        """For a process of Anchor's own, whose private database is the benchmark's."""
        model = DEFAULT_MODEL if mode == "hybrid" else "off"
        environment = os.environ | {"ANCHOR_EMBEDDINGS": model}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its byte code.
        return environment

    def _once(self, name: str, step: Callable[[], float]) -> Cost:
        """Run a step that returns its seconds, unless a run in this folder has already."""
        record = self.folder / "done" / name
        if not record.exists():
            before = self._megabytes()
            cost = Cost(step(), self._megabytes() - before)
            record.parent.mkdir(exist_ok=True)
            record.write_text(json.dumps(cost))
        return Cost(*json.loads(record.read_text()))

    def _megabytes(self) -> float:
        ((size,),) = self.sql.execute("select pg_database_size(current_database())")
        return float(size) / 1e6


def retain(memory: Memory, messages: Iterable[Message]) -> float:
    """One call a session. Returns the seconds spent in those calls."""
    seconds = 0.0
    for session, group in groupby(messages, lambda message: message.session):
        batch = [
            {"id": m.id, "role": m.role, "speaker": m.speaker, "at": m.at.isoformat(), "text": m.text}
            for m in group
        ]
        start = time.perf_counter()
        memory.call("retain", {"session": session, "messages": batch})
        seconds += time.perf_counter() - start
    return seconds


def search(memory: Memory, query: str, limit: int = 10) -> list[Hit]:
    found = memory.call("memory_search", {"query": query, "corpus": "sessions", "maxResults": limit})
    return [
        Hit(hit["messageId"], len(f"{hit.get('speaker') or 'user'}: {hit['snippet']}"))
        for hit in found["results"]
    ]
