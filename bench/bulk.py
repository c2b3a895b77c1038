"""What reads or writes a whole workspace, and a start from cold."""

import uuid
from collections.abc import Iterator

from anchor.database import PrivateDatabase
from anchor.memory import Memory
from bench.interfaces import run_anchor
from bench.lab import Lab
from bench.measures import Figure, milliseconds
from bench.scale import huge_workspace, workspaces


def measure(lab: Lab) -> Iterator[Figure]:
    """Through the command line, but for the rebuild."""
    export = str(lab.folder / "export.jsonl")
    for size, workspace in workspaces(lab):
        copy = f"copy-{uuid.uuid4().hex}"
        steps: dict[str, tuple[str, ...]] = {"export": (workspace, "export", export)}
        if workspace != huge_workspace(lab):  # A copy of that would double the run.
            steps["import of the export"] = (copy, "import", export)
            steps["the same import again"] = (copy, "import", export)
            steps["purge of everything"] = (copy, "forget", "--everything", "--purge", "--yes")
        for name, command in steps.items():
            yield _seconds(f"{name}, {size}", milliseconds(lambda c: run_anchor(lab, *c), command))
        with lab.connect(workspace) as memory:
            yield _seconds(f"rebuild, {size}", milliseconds(Memory.rebuild, memory))
        yield _seconds(f"first search with the database stopped, {size}", _cold_start(lab, workspace))


def _cold_start(lab: Lab, workspace: str) -> float:
    lab.disconnect()
    PrivateDatabase(lab.folder).stop()
    question = lab.haystack.unseen_questions[0].text
    return milliseconds(lambda q: run_anchor(lab, workspace, "search", "--corpus", "all", q), question)


def _seconds(name: str, spent: float) -> Figure:
    return Figure(name, spent / 1000, "s")
