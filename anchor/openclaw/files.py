"""Write the user's files so that a crash leaves the old text or the new, never a part."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path


def read_exactly(path: Path) -> str:
    """Text that `replace_file` writes back byte for byte, whatever its line ends and encoding."""
    return path.read_bytes().decode(errors="surrogateescape")


def replace_file(path: Path, text: str, *, private: bool = False) -> None:
    """Replace or create a file. A link stays a link; a new file is private, an old one keeps its mode."""
    target = path.resolve()
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(text.encode(errors="surrogateescape"))
            file.flush()
            os.fsync(descriptor)
        if target.exists() and not private:
            Path(draft).chmod(target.stat().st_mode)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)


def new_backup_folder(parent: Path) -> Path:
    """A private, empty folder whose name sorts by time."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=parent, prefix=f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-"))
