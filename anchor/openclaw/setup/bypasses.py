"""Features of OpenClaw that read or write memory files without asking the memory plugin."""

from anchor.openclaw.host_config import Config, lookup

_STARTUP = ("agents", "defaults", "startupContext", "enabled")
_SESSION_MEMORY = ("hooks", "internal", "entries", "session-memory", "enabled")


def bypasses(config: Config) -> dict[tuple[str, ...], str]:
    """The switch of each one that is on, and the harm that it does."""
    found: dict[tuple[str, ...], str] = {}
    if lookup(config, *_STARTUP) is not False:
        found[_STARTUP] = "shows the owner's latest daily notes to whoever starts a new conversation"
    if _runs_session_memory(lookup(config, "hooks", "internal") or {}):
        found[_SESSION_MEMORY] = "saves anyone's conversation among the owner's daily notes"
    return found


def session_memory_is_the_only_hook(config: Config) -> bool:
    hooks = lookup(config, "hooks", "internal") or {}
    return hooks.get("enabled") is True and _named_hooks(hooks) == ["session-memory"]


def _runs_session_memory(hooks: Config) -> bool:
    """Named hooks form an allowlist. Without any, the master flag or an extra folder starts every hook."""
    if hooks.get("enabled") is False or lookup(hooks, *_SESSION_MEMORY[2:]) is False:
        return False
    named = _named_hooks(hooks)
    starts_all = lookup(hooks, "load", "extraDirs") or (hooks.get("enabled") and not named)
    return bool(starts_all) or "session-memory" in named


def _named_hooks(hooks: Config) -> list[str]:
    entries = hooks.get("entries") or {}
    return [name for name in entries if lookup(entries, name, "enabled") is not False]
