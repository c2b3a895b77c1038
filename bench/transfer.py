"""Exporting a workspace, importing it into an empty one and again, and writing the wiki."""

import time
import uuid
from collections.abc import Callable, Iterator

from anchor.importing import Report
from anchor.transfer.archive import export_lines, import_export
from bench.lab import Lab
from bench.measures import Figure, time_each

ARTICLES = 200


def measure(lab: Lab) -> Iterator[Figure]:
    path = lab.folder / "export.jsonl"
    for size in (lab.sizes.small, lab.sizes.large):
        with lab.open(lab.haystack_of(size), "keyword") as memory:
            copy = memory.scoped(workspace=f"copy-{uuid.uuid4().hex}")
            with path.open("wb") as file:
                yield _rate("export", size, export_lines, memory, file)
            for name in ("import", "second import"):
                yield _rate(name, size, import_export, copy, path, Report())
            texts = [message.text for message in lab.haystack.filler(ARTICLES, "wiki")]
            pages = [{"topic": f"t{n % 10}", "title": f"a{n}", "content": t} for n, t in enumerate(texts)]
            writes = time_each(lambda page: copy.call("wiki_write", page), pages)  # noqa: B023
            yield Figure(f"wiki_write p50, {size:,} messages", writes.p50, "ms")
            topics = time_each(copy.call, ["wiki_topics"] * 20)
            yield Figure(f"wiki_topics p50, {ARTICLES} articles, {size:,} messages", topics.p50, "ms")


def _rate(name: str, size: int, work: Callable[..., object], *arguments: object) -> Figure:
    start = time.perf_counter()
    work(*arguments)
    return Figure(f"{name}, {size:,} messages", size / (time.perf_counter() - start), "messages/s")
