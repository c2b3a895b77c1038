import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

import anchor
from anchor.openclaw import takeover
from anchor.openclaw.takeover import BACKUPS, STUB, take_over
from tests.setup.conftest import contents


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "workspace" / "MEMORY.md"
    path.parent.mkdir()
    path.write_text("- I keep bees\n")
    return path


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_the_file_is_imported_backed_up_and_stubbed(memory, notes):
    (notes.parent / "memory").mkdir()
    (notes.parent / "memory/2026-03-01.md").write_text("- Picked oak\n")
    result = take_over(memory, notes.parent, cleanup=True)
    assert (result.stored, result.problems, contents(memory)) == (2, [], ["I keep bees"])
    assert "Picked oak" in memory.call("memory_get", {"path": "memory/2026-03-01.md"})["text"]
    assert (notes.read_text(), result.backup.read_text()) == (STUB, "- I keep bees\n")
    assert result.backup.stat().st_mode & 0o077 == 0


def test_later_writes_are_imported_and_unchanged_files_cost_no_call(memory, notes, monkeypatch):
    take_over(memory, notes.parent, cleanup=True)
    append(notes, "- The hive is blue\n")
    assert take_over(memory, notes.parent, cleanup=True).stored == 1
    assert take_over(memory, notes.parent, cleanup=True).backup is None
    assert (contents(memory), notes.read_text()) == (["I keep bees", "The hive is blue"], STUB)
    monkeypatch.setattr(type(memory), "call", None)
    assert take_over(memory, notes.parent, cleanup=True).stored == 0


def test_a_restart_reads_only_what_changed_but_still_cleans_up(memory, notes, monkeypatch):
    day = notes.parent / "memory/2026-03-01.md"
    day.parent.mkdir()
    day.write_text("- Picked oak\n")
    take_over(memory, notes.parent, cleanup=False)
    read, import_path = [], takeover.import_path
    monkeypatch.setattr(
        takeover, "import_path", lambda m, path, **k: read.append(path) or import_path(m, path, **k)
    )
    result = take_over(memory, notes.parent, cleanup=True, again=True)
    assert (read, notes.read_text()) == ([result.backup], STUB)
    append(day, "- Ordered glue\n")
    assert take_over(memory, notes.parent, cleanup=True, again=True).stored == 1
    assert (
        take_over(memory.scoped(workspace=f"{memory.workspace}-new"), notes.parent, cleanup=True).stored == 2
    )


def test_without_cleanup_nothing_is_written(memory, notes):
    assert take_over(memory, notes.parent, cleanup=False).stored == 1
    assert (list(notes.parent.iterdir()), notes.read_text()) == ([notes], "- I keep bees\n")


def test_the_file_stays_while_the_database_has_no_schema(empty_database_url, notes):
    with anchor.connect(empty_database_url) as memory:
        with pytest.raises(anchor.AnchorError):
            take_over(memory, notes.parent, cleanup=True)
        assert notes.read_text() == "- I keep bees\n"
        memory.database.upgrade()
        assert take_over(memory, notes.parent, cleanup=True).stored == 1


def test_a_file_that_was_not_wholly_imported_stays(memory, notes):
    append(notes, "\n" + "> " * 200 + "too deep\n")
    before = notes.read_text()
    assert "nested too deeply" in take_over(memory, notes.parent, cleanup=True).problems[0]
    assert notes.read_text() == before
    assert take_over(memory, notes.parent, cleanup=True).problems == []


def test_a_write_just_before_the_move_survives_even_a_crash_after_it(memory, notes, monkeypatch):
    rename = Path.rename

    def write_move_and_crash(path, target):
        append(path, "- Written at the last moment\n")
        rename(path, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", write_move_and_crash)
        take_over(memory, notes.parent, cleanup=True)
    take_over(memory, notes.parent, cleanup=True, again=True)
    assert contents(memory) == ["I keep bees", "Written at the last moment"]


def test_a_writer_that_holds_the_file_open_loses_nothing(memory, notes):
    with notes.open("a") as held:
        take_over(memory, notes.parent, cleanup=True)
        held.write("- Written through an old handle\n")
    take_over(memory, notes.parent, cleanup=True)
    assert "Written through an old handle" in contents(memory)


def test_a_link_is_never_replaced_nor_followed_out_of_the_workspace(memory, notes, tmp_path):
    outside = notes.rename(tmp_path / "vault.md")
    notes.symlink_to(outside)
    assert "link" in take_over(memory, notes.parent, cleanup=True).problems[0]
    assert contents(memory) == []
    notes.unlink()
    notes.symlink_to(outside.rename(notes.with_name("mine.md")))
    assert take_over(memory, notes.parent, cleanup=True).stored == 1
    assert (notes.is_symlink(), notes.read_text()) == (True, "- I keep bees\n")


def test_a_folder_that_takes_no_backup_is_imported_and_left(memory, notes):
    if os.geteuid() == 0:  # permissions do not stop root
        (notes.parent / BACKUPS.parent).touch()
    notes.parent.chmod(0o500)
    result = take_over(memory, notes.parent, cleanup=True)
    notes.parent.chmod(0o700)
    assert (result.stored, notes.read_text()) == (1, "- I keep bees\n")
    assert "cleanupMemoryMdAfterImport" in result.problems[0]


WORKER = """
import select, sys, anchor
from anchor.openclaw.takeover import take_over
url, user, workspace, folder = sys.argv[1:]
with anchor.connect(url, user=user, workspace=workspace) as memory:
    print("ready", flush=True)
    while not select.select([sys.stdin], [], [], 0.002)[0]:
        assert not (problems := take_over(memory, folder, cleanup=True).problems), problems
    take_over(memory, folder, cleanup=True)
"""


def test_two_processes_and_a_writer_lose_and_repeat_nothing(memory, notes, database_url, scope):
    command = [sys.executable, "-c", WORKER, database_url, scope["user"], scope["workspace"], notes.parent]
    workers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    assert [worker.stdout.readline() for worker in workers] == [b"ready\n"] * 2
    facts, chance = [f"Fact number {number}" for number in range(60)], random.Random(1)
    for fact in facts:
        append(notes, f"- {fact}\n")
        time.sleep(chance.random() * 0.04)
    for worker in workers:
        worker.communicate(timeout=60)
    assert [worker.returncode for worker in workers] == [0, 0]
    assert contents(memory) == sorted(["I keep bees", *facts])
