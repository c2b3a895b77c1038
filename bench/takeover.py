"""What taking over an agent's file memory costs: at first, in each turn, after a restart, and to undo."""

import datetime
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from anchor.openclaw.setup.file_memory import write_back
from anchor.openclaw.takeover import MEMORY_FILE, take_over
from bench.lab import Lab
from bench.measures import Figure, milliseconds

SIZES = ((100, 30), (10_000, 1_000))  # memories, daily notes of five lines


def measure(lab: Lab) -> Iterator[Figure]:
    for memories, days in SIZES:
        with tempfile.TemporaryDirectory() as folder, lab.connect(Path(folder).name) as memory:
            _write_files(lab, Path(folder), memories, days)
            steps: dict[str, Callable[[Path], object]] = {
                "first import": partial(take_over, memory, cleanup=True),
                "unchanged": partial(take_over, memory, cleanup=True),
                "after a restart": partial(take_over, memory, cleanup=True, again=True),
                "undo": partial(write_back, memory),
            }
            for name, step in steps.items():
                size = f"{memories:,} memories and {days:,} daily notes"
                yield Figure(f"takeover, {size}: {name}", milliseconds(step, Path(folder)), "ms")


def _write_files(lab: Lab, workspace: Path, memories: int, days: int) -> None:
    def bullets(count: int, seed: str) -> str:
        return "".join(f"- {message.text}\n" for message in lab.haystack.filler(count, seed))

    (workspace / "memory").mkdir()
    (workspace / MEMORY_FILE).write_text(bullets(memories, "memories"), "utf-8")
    for day in (datetime.date(2023, 1, 1) + datetime.timedelta(n) for n in range(days)):
        (workspace / f"memory/{day}.md").write_text(bullets(5, str(day)), "utf-8")
