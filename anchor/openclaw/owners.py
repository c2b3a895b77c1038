"""Who counts as the owner, and whose words a message is, by OpenClaw's configuration."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

# The host's own surfaces (Control UI, TUI, CLI, HTTP API). They need the gateway's credentials.
OPERATOR_CHANNELS = frozenset({"", "webchat"})

_GROUP = re.compile(
    r"(?P<channel>[^:]+):(?:[^:]+:)??(?P<kind>group|channel):(?P<id>.+?)(?::(?:thread|topic|active-memory):.*)?"
)
_LEGACY_GROUP = re.compile(r"(?:group|channel):.+|.+@g\.us|discord:.*guild-[^:]+:channel-[^:]+")
_DIRECT = re.compile(r"(?:(?P<channel>[^:]+):)?(?:[^:]+:)?(?:direct|dm):(?P<id>.+?)(?::thread:.*)?")
_INCOGNITO = re.compile(r"(?:^|:)(?:dashboard|subagent|internal-session-effects):incognito-")
_ID_DECORATION = re.compile(r"^(?:tg:|user:|<@!?|\+)+|(?:>|@s\.whatsapp\.net)$")


@dataclass(frozen=True)
class Owners:
    """The chat accounts of the owner, as `channel:id`, or a bare id that holds on every channel.

    `commands.ownerAllowFrom` decides, as it does for the host, whose first pairing approval fills it
    in. While it is empty, a channel whose `allowFrom` names exactly one person is taken to name the owner.
    """

    senders: tuple[str, ...] = ()
    inferred: bool = False

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        named = [str(entry).strip() for entry in (config.get("commands") or {}).get("ownerAllowFrom") or []]
        if named := [entry for entry in named if entry not in ("", "*")]:
            return cls(tuple(named))
        listed = admitted(config).items()
        sole = [f"{channel}:{min(ids)}" for channel, ids in listed if len(ids) == 1 and "*" not in ids]
        return cls(tuple(sole), inferred=True)

    def includes(self, channel: str, sender_id: str) -> bool:
        sender = _comparable(channel, sender_id)
        return any(_comparable(channel, entry) == sender for entry in self.senders)

    def describe(self) -> str:
        local = "whoever uses this machine's terminal or the gateway's own interfaces"
        if not self.senders:
            return f"{local}; no chat account (name yours in commands.ownerAllowFrom)"
        source = "the only sender in the channel's allowFrom" if self.inferred else "commands.ownerAllowFrom"
        return f"{', '.join(self.senders)} ({source}), and {local}"

    def caller(
        self,
        session_key: str | None,
        channel: str | None = None,
        sender_id: str | None = None,
        sender_is_owner: bool | None = None,
    ) -> dict[str, Any]:
        """The `owner`, `sender` and `group` of a person's message, from what the host recorded of it."""
        channel = (channel or "").lower()
        group = group_of(session_key)
        peer = _DIRECT.fullmatch(_rest(session_key))
        if channel in OPERATOR_CHANNELS and peer and peer["channel"] not in OPERATOR_CHANNELS:
            # The reply lands in that person's conversation, whoever started the turn.
            channel, sender_id, sender_is_owner = peer["channel"] or "direct", peer["id"], None
        if channel in OPERATOR_CHANNELS:
            owner = sender_is_owner if sender_is_owner is not None else bool(channel or not sender_id)
        else:
            owner = bool(sender_id) and (sender_is_owner is True or self.includes(channel, sender_id or ""))
        caller: dict[str, Any] = {"owner": owner}
        if sender_id:
            caller["sender"] = f"{channel or 'unknown'}:{sender_id}"
        if group:
            caller["group"] = group
        return caller


def group_of(session_key: str | None) -> str | None:
    """The conversation that a session key names, such as `telegram:group:-7`. Its threads belong to it."""
    rest = _rest(session_key)
    if found := _GROUP.fullmatch(rest):
        return f"{found['channel']}:{found['kind']}:{found['id']}"
    return rest if _LEGACY_GROUP.fullmatch(rest) else None


def is_incognito(session_key: str | None) -> bool:
    return _INCOGNITO.search(session_key or "") is not None


def _rest(session_key: str | None) -> str:
    return re.sub(r"^agent:[^:]+:", "", session_key or "")


def _comparable(channel: str, entry: str) -> str:
    """One spelling for an id that the configuration and the channel may write differently."""
    return _ID_DECORATION.sub("", entry.strip().lower().removeprefix(f"{channel.lower()}:"))


def admitted(config: Mapping[str, Any]) -> dict[str, set[str]]:
    """For each channel, everyone whom the `allowFrom` of any of its accounts lets write in private."""
    found: dict[str, set[str]] = {}
    for channel, settings in (config.get("channels") or {}).items():
        if not isinstance(settings, Mapping) or settings.get("enabled") is False:
            continue
        found[channel] = set()
        for account in (settings, *(settings.get("accounts") or {}).values()):
            for entry in account.get("allowFrom") or (account.get("dm") or {}).get("allowFrom") or []:
                sender = _comparable(channel, str(entry))
                # An access group stands for any number of people.
                found[channel].add("*" if sender.startswith("accessgroup:") else sender)
    return found
