"""What setup changed in OpenClaw's configuration, so that undo takes back that and nothing else."""

import json
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from anchor.errors import AnchorError
from anchor.files import replace_file
from anchor.openclaw import host_config
from anchor.openclaw.setup.config_draft import ConfigDraft
from anchor.openclaw.setup.settings import Keys

SECRET_OPTIONS = (*(path.partition(".")[0] for path in host_config.SECRETS), "replicaUrls")


def setup_dir() -> Path:
    """Holds the journal and the configuration's backups."""
    return host_config.state_dir() / "anchor-setup"


class ValueChange(BaseModel):
    keys: Keys
    before: Any
    after: Any


class ListChange(BaseModel):
    keys: Keys
    item: str
    added: bool


class Journal(BaseModel):
    values: list[ValueChange] = []
    lists: list[ListChange] = []
    created: list[Keys] = []
    """Objects and lists that did not exist before; undo removes those that end up empty."""
    copied_plugin: bool = False
    last_options: dict[str, Any] = {}
    """The options at the last setup or undo, which tell the next setup where the memory is."""

    @classmethod
    def load(cls) -> Self:
        path = setup_dir() / "journal.json"
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise AnchorError("configuration", f"{path} is damaged. Delete it and try again.") from None

    def save(self) -> None:
        replace_file(setup_dir() / "journal.json", self.model_dump_json(indent=2))

    def describe(self) -> str:
        """The changes, one a line, without the values that may hold a password."""
        lines = [
            f"{'.'.join(c.keys)}: {'(not shown)' if c.keys[-1] in SECRET_OPTIONS else json.dumps(c.after)}"
            for c in self.values
        ]
        lines += [f"{'.'.join(c.keys)}: {'add' if c.added else 'remove'} {c.item}" for c in self.lists]
        return "\n".join(f"  {line}" for line in lines)

    def set(self, draft: ConfigDraft, keys: Keys, value: Any) -> None:
        before = draft.get(keys)
        if before == value:
            return
        for earlier in [change for change in self.values if change.keys == keys]:
            self.values.remove(earlier)
            before = earlier.before if earlier.after == before else before
        self._note_created(draft, keys[:-1])
        draft.set(keys, value)
        self.values.append(ValueChange(keys=keys, before=before, after=value))

    def set_listed(self, draft: ConfigDraft, keys: Keys, item: str, listed: bool) -> None:
        if (item in (draft.get(keys) or [])) != listed:
            self._note_created(draft, keys)
            (draft.add_item if listed else draft.remove_item)(keys, item)
            self.lists.append(ListChange(keys=keys, item=item, added=listed))

    def take_back(self, draft: ConfigDraft) -> list[str]:
        """Reverse the changes in `draft`. Returns the settings left alone because the user changed them."""
        left = []
        for value in reversed(self.values):
            if draft.get(value.keys) == value.after:
                draft.set(value.keys, value.before)
            elif draft.get(value.keys) not in (value.before, None):
                left.append(".".join(value.keys))
        for change in reversed(self.lists):
            items = draft.get(change.keys) or []
            if change.keys == ("plugins", "allow") and items == [change.item]:
                continue  # an empty list would allow every plugin
            if (change.item in items) == change.added:
                (draft.remove_item if change.added else draft.add_item)(change.keys, change.item)
        for keys in sorted(self.created, key=len, reverse=True):
            if draft.get(keys) in ({}, []):
                draft.set(keys, None)
        return left

    def _note_created(self, draft: ConfigDraft, keys: Keys) -> None:
        prefixes = (keys[:length] for length in range(1, len(keys) + 1))
        self.created += [prefix for prefix in prefixes if draft.get(prefix) is None]
