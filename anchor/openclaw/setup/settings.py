"""The settings of OpenClaw that Anchor needs. Setup makes them, and the doctor checks them."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from anchor.openclaw.host_config import PLUGIN_ID, Config, expand, lookup
from anchor.openclaw.owners import Owners, admitted

Keys = tuple[str, ...]

SLOT = ("plugins", "slots", "memory")
ALLOW, DENY = ("plugins", "allow"), ("plugins", "deny")
ENTRY = ("plugins", "entries", PLUGIN_ID)
OPTIONS = (*ENTRY, "config")
PREDECESSOR = ("plugins", "entries", "anchorclaw")
CORE_ENABLED = ("plugins", "entries", "memory-core", "enabled")
DM_SCOPE = ("session", "dmScope")
_ACROSS = ("memory", "search", "rememberAcrossConversations")
SHARED_CONVERSATION = "whoever else may write to the agent is shown the owner's recent messages"


class Setting(NamedTuple):
    keys: Keys
    value: object
    harm: str
    """What is wrong without it."""


def for_the_slot(config: Config) -> Iterator[Setting]:
    """Those without which Anchor does not work as the memory plugin."""
    get = partial(lookup, config)
    if (holder := get(*SLOT) or "memory-core") != PLUGIN_ID:
        yield Setting(SLOT, PLUGIN_ID, f"the memory slot belongs to {holder}")
    if get(*(keys := (*ENTRY, "hooks", "allowConversationAccess"))) is not True:
        yield Setting(keys, True, "the plugin may not read conversations")
    if get(*(keys := (*ENTRY, "hooks", "allowPromptInjection"))) is False:
        yield Setting(keys, True, "the plugin may not add to prompts")
    if get(*CORE_ENABLED) is not False and "memory-core" not in (get(*DENY) or []):
        yield Setting(CORE_ENABLED, False, "memory-core still runs, and writes to MEMORY.md at night")
    if (get(*PREDECESSOR) is not None or holder == PREDECESSOR[-1]) and get(
        *PREDECESSOR, "enabled"
    ) is not False:
        yield Setting((*PREDECESSOR, "enabled"), False, "AnchorClaw still runs")


def around_the_slot(config: Config) -> Iterator[Setting]:
    """Those of features that handle memory without asking the memory plugin."""
    get = partial(lookup, config)
    if get(*(keys := ("agents", "defaults", "startupContext", "enabled"))) is not False:
        yield Setting(
            keys, False, "whoever starts a new conversation is shown the owner's latest daily notes"
        )
    yield from _session_memory(get("hooks", "internal") or {})
    if get(*DM_SCOPE) is None and others_may_write(config):
        yield Setting(DM_SCOPE, "per-channel-peer", SHARED_CONVERSATION)
    elif get(*DM_SCOPE) in (None, "main") and get(*_ACROSS) is None:  # its default follows dmScope
        yield Setting(_ACROSS, False, "OpenClaw expects memory-core's recall of other conversations")


def others_may_write(config: Config) -> bool:
    """False only if there are channels, and each is closed to all but the owner's direct messages."""
    config = expand(config, config)
    owners, channels = Owners.from_config(config), admitted(config)
    for name, senders in channels.items():
        channel = config["channels"][name]
        for account in (channel.get("accounts") or {"": channel}).values():
            # Pairing is the default, and who has been paired is not in the configuration.
            policy = account.get("dmPolicy") or lookup(account, "dm", "policy") or channel.get("dmPolicy")
            is_closed = policy == "allowlist" and all(owners.includes(name, sender) for sender in senders)
            if not (is_closed or policy == "disabled"):
                return True
    return not channels


def _session_memory(hooks: Config) -> Iterator[Setting]:
    """Named hooks form an allowlist. Without any, the master flag or an extra folder starts every hook."""
    switch, harm = (
        ("entries", "session-memory", "enabled"),
        "anyone's conversation is saved as the owner's note",
    )
    if hooks.get("enabled") is False or lookup(hooks, *switch) is False:
        return
    named = [
        name for name in hooks.get("entries") or {} if lookup(hooks, "entries", name, "enabled") is not False
    ]
    if (
        "session-memory" in named
        or lookup(hooks, "load", "extraDirs")
        or (hooks.get("enabled") and not named)
    ):
        yield Setting(("hooks", "internal", *switch), False, harm)
    if hooks.get("enabled") is True and named == ["session-memory"]:
        yield Setting(("hooks", "internal", "enabled"), None, "every other hook starts once that one is off")
