"""One call of an operation, checked and masked, and what may be done with it in an outage."""

from dataclasses import dataclass

from anchor.json_data import Json
from anchor.operations.base import Caller

_SPOOLED = frozenset({"memory_store", "memory_log", "memory_forget", "retain"})
_CACHED = frozenset({"memory_search", "memory_recall", "memory_get", "memory_snapshot", "recall_context"})
_QUICK = _SPOOLED | _CACHED | {"capture_cursors", "file_stamps"}
_UNBOUNDED = frozenset({"sync", "rebuild", "relink_workspace"})
_ADDING = frozenset({
    "memory_store", "memory_log", "retain", "import_blocks", "file_stamps", "mark_restored", "sync",
    "purge_preview", "key_create", "key_list", "wiki_write", "wiki_topic", "graph_link",
    "insight_accept", "insight_dismiss",
})  # fmt: skip


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Json
    caller: Caller
    writes: bool
    request_id: str | None = None

    @property
    def is_cached(self) -> bool:
        return self.name in _CACHED

    @property
    def is_spooled(self) -> bool:
        """What is said incognito must reach no disk."""
        return self.writes and self.name in _SPOOLED and not self._is_incognito()

    @property
    def is_purge(self) -> bool:
        """And one that the database will take: it names its target in exactly one way."""
        return self.writes and bool(self.arguments.get("purge")) and len(self.targets) == 1

    @property
    def targets(self) -> list[object]:
        """What a forget names."""
        return [value for name, value in self.arguments.items() if value and name != "purge"]

    @property
    def audience(self) -> object:
        return self.caller.group or self.caller.owner or self.caller.sender, sorted(self.caller.scopes or ())

    @property
    def retracts(self) -> bool:
        """Whether somebody may no longer see what they saw before."""
        return self.writes and (self.name not in _ADDING or self.arguments.get("shared") is False)

    def _is_incognito(self) -> bool:
        speakers = (message.get("caller", {}) for message in self.arguments.get("messages", ()))
        return bool(
            self.caller.incognito
            or any(speaker.get("incognito") for speaker in speakers)
            or any("incognito" in self.arguments.get(name, "") for name in ("session", "session_key"))
        )

    @property
    def is_owner(self) -> bool:
        """The owner in private, to whom the whole spool belongs."""
        return self.caller.owner and not (self.caller.group or self.caller.scopes)

    def seconds(self, usual: float) -> float | None:
        """How long to wait for its answer. Work that has no bound, such as a rebuild, has no deadline."""
        if self.name not in _QUICK:
            return None if self.name in _UNBOUNDED else usual * 6
        if self.name == "memory_forget" and "lookup" not in self.arguments:
            return usual * 6
        messages = self.arguments.get("messages", ())
        return usual + sum(200 + len(message["text"]) for message in messages) / 50_000
