"""Take over a workspace's file memory: import its notes, then swap MEMORY.md for a stub.

No text is ever overwritten. MEMORY.md is renamed into its backup and read again there,
so a write that lands at any moment ends up in the backup or in the new file, and is imported from it.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from tqdm import tqdm

from anchor.errors import AnchorError
from anchor.files import new_backup_folder, replace_file
from anchor.importing import import_path
from anchor.openclaw import host_config
from anchor.readers.layout import note_files

if TYPE_CHECKING:
    from anchor.memory import Memory

MEMORY_FILE = "MEMORY.md"
BACKUPS = Path(".openclaw-repair", "anchor")
STUB = (
    "<!-- Long-term memory is kept by Anchor: use memory_store and memory_search.\n"
    f"Text added to this file is moved there. Earlier versions are in {BACKUPS}/. -->\n"
)
_UNREAD = ".unread"  # marks a backup that has not been imported since it was moved
_LOCK_SECONDS = 120

_Stamp = tuple[int, int, int, int] | None


@dataclass
class Takeover:
    stored: int = 0
    backup: Path | None = None
    problems: list[str] = field(default_factory=list)


@dataclass
class _Watch:
    """What this process has seen of one workspace."""

    glance: list[_Stamp] | None = None
    tried: dict[Path, _Stamp] = field(default_factory=dict)
    newest_backup: Path | None = None
    """Still watched, since a writer may have had the file open when it was moved."""


_watches: dict[tuple[str, str, Path, bool], _Watch] = {}


def take_over(memory: Memory, workspace_dir: Path, cleanup: bool, *, again: bool = False) -> Takeover:
    """Import the notes that are new or changed. A problem is reported once a change or, with `again`, anew.

    A database failure raises, with the files as they were; the next call tries again.
    """
    workspace, result = Path(workspace_dir), Takeover()
    watch = (
        _Watch()
        if again
        else _watches.setdefault((memory.user, memory.workspace, workspace, cleanup), _Watch())
    )
    glance = _glance(workspace, watch.newest_backup)
    if glance != watch.glance:
        _import_notes(memory, workspace, cleanup, watch, result)
        watch.newest_backup = result.backup or watch.newest_backup
        _import_backups(memory, workspace, watch, result)
        watch.glance = glance
    return result


def workspace_lock(workspace: Path) -> FileLock:
    """Held while MEMORY.md is replaced."""
    folder = workspace / BACKUPS
    if leads_outside(folder, workspace):
        raise PermissionError(f"{folder} leads out of the workspace")
    if not os.path.lexists(folder / ".gitignore"):
        replace_file(folder / ".gitignore", "*\n")  # a workspace is often a repository
    return FileLock(folder / "lock", timeout=_LOCK_SECONDS)


def leads_outside(path: Path, workspace: Path) -> bool:
    """OpenClaw follows no link out of a workspace, as a sandboxed agent could aim one at any file."""
    return not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(workspace))


def _glance(workspace: Path, backup: Path | None) -> list[_Stamp]:
    """Differs whenever a note does. It runs before every turn, so it builds no `Path` for each file."""
    names = [f"{workspace}/{MEMORY_FILE}", f"{workspace}/memory.md", str(backup or "")]
    for parent, folders, files in os.walk(workspace / "memory"):
        folders[:] = [name for name in folders if not name.startswith(".")]
        names += [f"{parent}/{name}" for name in files]
    return [stamp_of(name) for name in names]


def _import_notes(memory: Memory, workspace: Path, cleanup: bool, watch: _Watch, result: Takeover) -> None:
    changed = list(_changed(note_files(workspace), watch))
    known = memory.call("file_stamps", {})["stamps"] if changed else {}
    imported = {}
    for path, stamp in tqdm(changed, unit="file", delay=1, leave=False, disable=None):
        file, state = digest(path), digest(stamp)
        if known.get(file) == state or _import(memory, path, workspace, result):
            imported[file] = state
            if cleanup and path == workspace / MEMORY_FILE:
                _swap_for_stub(workspace, stamp, result)
        watch.tried[path] = stamp
    if news := dict(imported.items() - known.items()):
        memory.call("file_stamps", {"imported": news})


def _import_backups(memory: Memory, workspace: Path, watch: _Watch, result: Takeover) -> None:
    unread = [marker.with_name(MEMORY_FILE) for marker in sorted((workspace / BACKUPS).glob(f"*/{_UNREAD}"))]
    for path, stamp in _changed([*unread, *filter(None, [watch.newest_backup])], watch):
        if not leads_outside(path, workspace) and _import(memory, path, path.parent, result):
            with suppress(OSError):
                path.with_name(_UNREAD).unlink()
        watch.tried[path] = stamp


def _changed(paths: list[Path], watch: _Watch) -> Iterator[tuple[Path, _Stamp]]:
    return ((path, stamp) for path in paths if (stamp := stamp_of(path)) and stamp != watch.tried.get(path))


def _import(memory: Memory, path: Path, root: Path, result: Takeover) -> bool:
    """Whether all of the file is now in the database."""
    before = stamp_of(path)

    def is_unchanged() -> bool:
        """Another process may have moved it meanwhile, and a stub may already stand in its place."""
        return before is not None and stamp_of(path) == before

    try:
        report = import_path(memory, path, workspace=root)
    except (AnchorError, FileNotFoundError) as error:
        if is_unchanged() or (isinstance(error, AnchorError) and error.code != "not_found"):
            raise
        return False
    result.stored += report.stored
    result.problems += report.problems if is_unchanged() else []
    return not report.problems


def _swap_for_stub(workspace: Path, imported: _Stamp, result: Takeover) -> None:
    path = workspace / MEMORY_FILE
    try:
        # A linked file has another name, under which someone still uses it.
        if path.is_symlink() or path.stat().st_nlink > 1:
            return
        if path.read_bytes().strip() in (b"", STUB.encode().strip()):
            return
        with workspace_lock(workspace):
            if stamp_of(path) != imported or _slot_was_given_back():
                return
            folder = new_backup_folder(workspace / BACKUPS)
            (folder / _UNREAD).touch()
            result.backup = path.rename(folder / MEMORY_FILE)
            with path.open("a", encoding="utf-8") as stub:  # appended, in case a writer came first
                stub.write(STUB)
            result.backup.chmod(0o600)
    except FileNotFoundError:
        pass  # another process has just moved it
    except OSError as error:
        result.problems.append(
            f"{path} was imported but cannot be replaced by a stub: {error}. Make the folder writable, "
            "or set the option import.cleanupMemoryMdAfterImport to false."
        )


def _slot_was_given_back() -> bool:
    """After an undo, a gateway that still runs the plugin must not empty the restored file."""
    slot = host_config.lookup(host_config.read_config(), "plugins", "slots", "memory")
    return host_config.config_path().exists() and slot != host_config.PLUGIN_ID


def stamp_of(path: str | Path) -> _Stamp:
    """What changes when a file is written, replaced or renamed."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest(value: object) -> str:
    return hashlib.sha256(ascii(str(value)).encode()).hexdigest()[:24]
