"""What the takeover of file memory costs a turn: `python -m bench.takeover`."""

import datetime
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import anchor
from anchor.database import PrivateDatabase
from anchor.openclaw.setup.file_memory import write_back
from anchor.openclaw.takeover import MEMORY_FILE, take_over

SIZES = ((100, 30), (10_000, 1_000))  # memories, daily notes of five lines


def fill(workspace: Path, memories: int, days: int) -> None:
    chance = random.Random(1)

    def bullets(count: int) -> str:
        return "".join(
            f"- {' '.join(f'w{chance.randrange(5000)}' for _ in range(12))}\n" for _ in range(count)
        )

    (workspace / "memory").mkdir(parents=True)
    (workspace / MEMORY_FILE).write_text(bullets(memories))
    for day in range(days):
        (workspace / f"memory/{datetime.date(2023, 1, 1) + datetime.timedelta(day)}.md").write_text(
            bullets(5)
        )


def timed(step: Callable[[], object], repeats: int = 1) -> str:
    spent = []
    for _ in range(repeats):
        start = time.perf_counter(), time.process_time()
        step()
        spent.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    wall, cpu = (statistics.median(column) * 1000 for column in zip(*spent, strict=True))
    return f"{wall:,.1f} ms ({cpu:,.1f} ms of Python CPU)"


def measure(memory: anchor.Memory, workspace: Path) -> None:
    print("  first import:   ", timed(lambda: take_over(memory, workspace, True)))
    print("  unchanged:      ", timed(lambda: take_over(memory, workspace, True), 21))
    print("  after a restart:", timed(lambda: take_over(memory, workspace, True, again=True), 5))
    print("  undo:           ", timed(lambda: write_back(memory, workspace)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(ANCHOR_HOME=folder, OPENCLAW_STATE_DIR=folder, ANCHOR_EMBEDDINGS="off")
        for name in ("ANCHOR_DATABASE_URL", "PGHOST", "PGDATABASE", "PGSERVICE", "OPENCLAW_CONFIG_PATH"):
            os.environ.pop(name, None)
        try:
            for memories, days in SIZES:
                fill(workspace := Path(folder, f"workspace-{days}"), memories, days)
                with anchor.connect(workspace=workspace.name) as memory:
                    memory.status()
                    print(f"{memories:,} memories, {days:,} daily notes")
                    measure(memory, workspace)
        finally:
            PrivateDatabase(Path(folder)).stop()


if __name__ == "__main__":
    main()
