"""Edits to OpenClaw's configuration, made in memory and in whichever included file holds the setting."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyjson5

from anchor.errors import AnchorError
from anchor.files import new_backup_folder, read_exactly, replace_file
from anchor.openclaw import host_config
from anchor.openclaw.setup import json5_edit

Keys = Sequence[str]


class ConfigDraft:
    """An edit is kept only if it changes the merged configuration in the intended place and no other."""

    def __init__(self) -> None:
        self.config = host_config.read_config()
        self._root = host_config.config_path()
        self._saved: dict[Path, str] = {} if self._root.exists() else {self._root: "{\n}\n"}
        self._edited: dict[Path, str] = {}

    def get(self, keys: Keys) -> Any:
        return host_config.lookup(self.config, *keys)

    def set(self, keys: Keys, value: Any) -> None:
        """Give `keys` this value; None removes the setting."""
        edit = json5_edit.delete_value if value is None else partial(json5_edit.set_value, value=value)
        self._edit(keys, value, edit)

    def add_item(self, keys: Keys, item: str) -> None:
        self._edit(keys, [*(self.get(keys) or []), item], partial(json5_edit.add_item, item=item))

    def remove_item(self, keys: Keys, item: str) -> None:
        rest = [other for other in self.get(keys) if other != item]
        self._edit(keys, rest, partial(json5_edit.remove_item, item=item))

    @property
    def changed(self) -> list[Path]:
        return [path for path, text in self._edited.items() if text != self._saved[path]]

    def back_up(self, parent: Path) -> Path:
        """Copy the files that are about to change into a new private folder."""
        folder = new_backup_folder(parent)
        for path in self.changed:
            replace_file(folder / self._relative(path), self._saved[path])
        return folder

    def save(self, *, private: bool = False) -> None:
        """Write the changed files, all or none. `private` is for edits that add a password."""
        if any(path.exists() and read_exactly(path) != self._saved[path] for path in self.changed):
            raise AnchorError("conflict", f"{self._root} changed in the meantime. Run the command again.")
        try:
            for path in self.changed:
                replace_file(path, self._edited[path], private=private)
        except OSError:
            self.revert()
            raise

    def revert(self) -> bool:
        """Take back `save`, except in a file that was edited since. Returns whether all is as it was."""
        for path in self.changed:
            if path.exists() and read_exactly(path) == self._edited[path]:
                replace_file(path, self._saved[path])
        return all(not path.exists() or read_exactly(path) == self._saved[path] for path in self.changed)

    def _edit(self, keys: Keys, value: Any, edit: Callable[[str, Keys], str]) -> None:
        if self.get(keys) == value:
            return
        wanted = _with_value(self.config, keys, value)
        for _, path, inner in sorted(self._places(self._root, keys), key=lambda place: place[0]):
            if not self._is_ours(path) or (value is None and not inner):
                continue
            earlier = self._edited
            self._edited = earlier | {path: edit(self._text(path), inner)}
            if host_config.resolve_includes(self._read(self._root), self._root, self._read) == wanted:
                self.config = wanted
                return
            self._edited = earlier
        raise AnchorError(
            "configuration",
            f"Cannot change {'.'.join(keys)} alone, because of how {self._root} includes other files. "
            "Move that setting into the main file and run the command again.",
        )

    def _places(self, path: Path, keys: Keys) -> Iterator[tuple[int, Path, Keys]]:
        """Each file that could hold `keys`, with how many keys it lacks and the keys within it."""
        node, depth = self._read(path), 0
        while isinstance(node, dict):
            for included in reversed(host_config.included_files(node, path)):
                yield from self._places(included, keys[depth:])
            if depth == len(keys) or keys[depth] not in node:
                break
            node, depth = node[keys[depth]], depth + 1
        yield len(keys) - depth, path, keys

    def _is_ours(self, path: Path) -> bool:
        """Like the host, leave alone what is included from outside the configuration's folder."""
        return path == self._root or not self._relative(path).startswith(os.pardir)

    def _relative(self, path: Path) -> str:
        return os.path.relpath(path, self._root.parent)

    def _text(self, path: Path) -> str:
        if path not in self._saved:
            self._saved[path] = read_exactly(path)
        return self._edited.get(path, self._saved[path])

    def _read(self, path: Path) -> Any:
        written = self._text(path).encode(errors="surrogateescape")
        return pyjson5.decode(written.decode("utf-8-sig", errors="replace"))


def _with_value(config: host_config.Config, keys: Keys, value: Any) -> host_config.Config:
    result = node = copy.deepcopy(config)
    for key in keys[:-1]:
        if not isinstance(node.get(key), dict):
            node[key] = {}
        node = node[key]
    if value is None:
        del node[keys[-1]]
    else:
        node[keys[-1]] = value
    return result
