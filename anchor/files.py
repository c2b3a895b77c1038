"""Private folders, and files that a crash leaves with the old text or the new, never a part."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from anchor.errors import AnchorError


def read_exactly(path: Path) -> str:
    """Text that `replace_file` writes back byte for byte, whatever its line ends and encoding."""
    return path.read_bytes().decode(errors="surrogateescape")


@contextmanager
def replacing(path: Path, *, private: bool = True) -> Iterator[IO[bytes]]:
    """A draft that takes the file's place when the block ends well. A link stays a link.

    Only its owner can read the result, unless `private` is off and there is an old file whose mode to keep.
    """
    target = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name[:50]}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        if target.exists() and not private:
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, text: str, *, private: bool = False) -> None:
    """Replace or create a text file, and its folder if need be."""
    path.resolve().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path, private=private) as file:
        file.write(text.encode(errors="surrogateescape"))


def new_backup_folder(parent: Path) -> Path:
    """A private, empty folder whose name sorts by time."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=parent, prefix=f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-"))


def scratch_folder() -> Path:
    """What is kept here is made again whenever it is missing. TMPDIR may be too long for a socket."""
    folder = Path(f"/tmp/anchor-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise AnchorError("configuration", f"{folder} is not a folder of yours alone. Remove it.")
    return folder
