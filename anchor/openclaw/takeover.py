"""Take over a workspace's file memory: import its notes, then swap MEMORY.md for a stub.

No text is ever overwritten. MEMORY.md is renamed into its backup and read again there,
so a write that lands at any moment ends up in the backup or in the new file, and is imported from it.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from anchor.errors import AnchorError
from anchor.importing import import_path, note_files
from anchor.openclaw import host_config
from anchor.openclaw.files import new_backup_folder, replace_file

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

_Stamp = tuple[int, int, int, int]


@dataclass
class Takeover:
    stored: int = 0
    backup: Path | None = None
    problems: list[str] = field(default_factory=list)


@dataclass
class _Watch:
    """What this process has read of one workspace."""

    stamps: dict[Path, _Stamp] = field(default_factory=dict)
    newest_backup: Path | None = None
    """Still watched, since a writer may have had the file open when it was moved."""


_watches: dict[tuple[str, str, Path, bool], _Watch] = {}


def take_over(memory: "Memory", workspace_dir: Path, cleanup: bool, *, again: bool = False) -> Takeover:
    """Import the notes that are new or changed since the last call. A problem is reported once a change.

    A database failure raises, with the files as they were; the next call tries again.
    With `again`, every file is read, changed or not.
    """
    workspace, result = Path(workspace_dir), Takeover()
    watch = (
        _Watch()
        if again
        else _watches.setdefault((memory.user, memory.workspace, workspace, cleanup), _Watch())
    )
    for path in note_files(workspace) if workspace.is_dir() else []:
        if (stamp := _stamp(path)) is None or watch.stamps.get(path) == stamp:
            continue
        if _import(memory, path, workspace, result) and cleanup and path == workspace / MEMORY_FILE:
            _swap_for_stub(workspace, stamp, result)
        watch.stamps[path] = stamp
    watch.newest_backup = result.backup or watch.newest_backup
    unread = {marker.with_name(MEMORY_FILE) for marker in (workspace / BACKUPS).glob(f"*/{_UNREAD}")}
    for path in sorted(unread.union(filter(None, [watch.newest_backup]))):
        if (
            (stamp := _stamp(path)) is None
            or watch.stamps.get(path) == stamp
            or leads_outside(path, workspace)
        ):
            continue
        if _import(memory, path, path.parent, result):
            with suppress(OSError):
                path.with_name(_UNREAD).unlink()
        watch.stamps[path] = stamp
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


def _import(memory: "Memory", path: Path, root: Path, result: Takeover) -> bool:
    """Whether all of the file is now in the database."""
    try:
        report = import_path(memory, path, workspace=root)
    except (AnchorError, FileNotFoundError):
        if path.exists():
            raise
        return False  # another process has just moved it
    result.stored += report.stored
    result.problems += report.problems if path.exists() else []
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
            if _stamp(path) != imported or _slot_was_given_back():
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


def _stamp(path: Path) -> _Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
