"""OpenClaw's built-in memory, given the same messages as one Markdown file a session."""

import json
import sqlite3
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.corpus import Message, Question
from bench.measures import Hit, Latency
from tests.host.install import install


@dataclass(frozen=True)
class Outcome:
    answers: list[list[Hit]]
    latency: Latency
    index_seconds: float
    megabytes: float


def run(
    messages: Iterable[Message],
    questions: Sequence[Question],
    *,
    embeddings_url: str | None,
    max_results: int = 10,
    passes: int = 2,
) -> Outcome:
    """Keyword search, or hybrid search when given an embeddings endpoint. The last pass is reported."""
    host = install()  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        files = _write_sessions(messages, home / "workspace")
        job = {
            "host": str(host.openclaw.resolve().parent),
            "config": _config(home, embeddings_url),
            "queries": [question.text for question in questions],
            "maxResults": max_results,
            "passes": passes,
        }
        (home / "job.json").write_text(json.dumps(job))
        (home / "openclaw.json").write_text(json.dumps(job["config"]))
        subprocess.run(
            [host.node, Path(__file__).with_suffix(".mjs"), "job.json", "result.json"],
            cwd=home,
            env={
                "HOME": folder,
                "OPENCLAW_STATE_DIR": folder,
                "OPENCLAW_OFFLINE": "1",
                "DO_NOT_TRACK": "1",
                "NODE_COMPILE_CACHE": str(host.node.parent.parent / "compile-cache"),
            },
            stdout=subprocess.DEVNULL,
            check=True,
        )
        result = json.loads((home / "result.json").read_text())
        with closing(sqlite3.connect(result["dbPath"])) as index:
            (size,) = index.execute("select page_count * page_size from pragma_page_count, pragma_page_size")
    return Outcome(
        answers=[list(_shown_messages(search["value"], files)) for search in result["searches"]],
        latency=Latency.of([search["milliseconds"] for search in result["searches"]]),
        index_seconds=result["indexMs"] / 1000,
        megabytes=size[0] / 1e6,
    )


def _write_sessions(messages: Iterable[Message], workspace: Path) -> dict[str, list[Message]]:
    # Undated names, because memory-core halves the score of a dated file every 30 days.
    files = defaultdict(list)
    for message in messages:
        files[f"memory/talk-{message.session}.md"].append(message)
    (workspace / "memory").mkdir(parents=True)
    for name, held in files.items():
        lines = [f"# {held[0].at:%d %B %Y}", *(message.line for message in held)]
        (workspace / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return files


def _config(home: Path, embeddings_url: str | None) -> dict[str, Any]:
    search: dict[str, Any] = {"provider": "none", "fallback": "none", "sources": ["memory"]}
    if embeddings_url:
        remote = {"baseUrl": embeddings_url, "apiKey": "unused"}
        search |= {"provider": "openai-compatible", "model": "anchor-default", "remote": remote}
    return {
        "agents": {"defaults": {"workspace": str(home / "workspace")}},
        "logging": {"file": str(home / "host.log")},
        "memory": {"search": search | {"rememberAcrossConversations": False}},
        "plugins": {"allow": ["memory-core"], "slots": {"memory": "memory-core"}},
    }


def _shown_messages(results: list[dict[str, Any]], files: dict[str, list[Message]]) -> Iterator[Hit]:
    """A message counts as shown when any part of it is in a snippet."""
    for result in results:
        chunk = files[result["path"]][max(result["startLine"] - 2, 0) : result["endLine"] - 1]
        for piece in filter(None, result["snippet"].split("\n")):
            for message in chunk:
                if piece in message.line:
                    yield Hit(message.id, len(piece))
                    break
