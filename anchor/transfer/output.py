"""Files that only their owner can read, and that appear whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from anchor.errors import AnchorError
from anchor.files import replacing


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    with _explained(path):
        if path.exists() and not path.is_file():
            raise AnchorError("invalid_input", f"{path} is not a regular file. Name another.")
        with replacing(path) as file:
            yield file


@contextmanager
def private_folder(path: Path) -> Iterator[Folder]:
    """A new folder, since files left from an earlier export would keep what has been forgotten."""
    with _explained(path):
        path = path.resolve()
        if path.exists() and any(path.iterdir()):
            raise AnchorError("conflict", f"{path} is not empty. Name a new folder.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".anchor-") as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir(0o700)
            yield Folder(draft)
            draft.replace(path)


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def append(self, name: str, text: str) -> None:
        """A name may come from a chat, so no step of it leads up or out."""
        steps = (step.encode()[:250].decode(errors="ignore") for step in name.split("/") if step)
        file = self._root.joinpath(*(step if step.strip(".") else "_" + step for step in steps))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        with file.open("a", encoding="utf-8", newline="") as stream:
            stream.write(text)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AnchorError("invalid_input", f"Cannot write {path}: {error.strerror}.") from None
