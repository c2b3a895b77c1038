"""What every part of the benchmark works with: the data, a database, and Anchor's public API."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import psycopg

import anchor
from anchor.memory import Memory
from anchor.semantic.config import DEFAULT_MODEL
from bench.corpus import DataSets, Haystack, Message
from bench.embeddings import CachedEmbedder, serve
from bench.measures import Hit

USER = "bench"


@dataclass(frozen=True)
class Sizes:
    """Messages in a workspace, and the number of other workspaces around the small one."""

    small: int = 600
    large: int = 100_000
    huge: int = 1_000_000
    neighbours: int = 1000
    import_megabytes: int = 1000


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

    @cached_property
    def _endpoint(self) -> str:
        return serve(CachedEmbedder(timed={question.text for question in self.haystack.questions}))

    def embeddings_url(self, mode: str) -> str | None:
        return self._endpoint if mode == "hybrid" else None

    def connect(self, workspace: str, mode: str = "keyword", *, settings: str = "") -> Memory:
        url = psycopg.conninfo.make_conninfo(self.url, options=settings)
        model = DEFAULT_MODEL if mode == "hybrid" else "off"
        return anchor.connect(url, user=USER, workspace=workspace, time_zone="UTC", embeddings=model)

    def open(self, workspace: str, mode: str = "keyword", *, settings: str = "") -> Memory:
        """With nothing left to index. Stored texts take their vectors from the cache; queries never do."""
        if mode == "hybrid":
            with anchor.connect(
                self.url, user=USER, workspace=workspace, embeddings=CachedEmbedder()
            ) as memory:
                memory.sync()
        memory = self.connect(workspace, mode, settings=settings)
        memory.sync()
        if mode == "hybrid" and (semantic := memory.status().semantic).state != "ready":
            raise RuntimeError(f"The semantic layer is not ready: {semantic}")
        return memory

    def fill(self, workspace: str, messages: Iterable[Message]) -> float:
        """Store the messages, unless a run in this folder has already. Returns the seconds that it took."""
        record = self.folder / "filled" / workspace
        if not record.exists():
            with self.connect(workspace) as memory:
                seconds = retain(memory, messages)
            record.parent.mkdir(exist_ok=True)
            record.write_text(str(seconds))
        return float(record.read_text())

    def open_haystack(self, size: int, mode: str = "keyword", *, settings: str = "") -> Memory:
        self.fill(f"haystack-{size}", self.haystack.messages(size))
        return self.open(f"haystack-{size}", mode, settings=settings)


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
