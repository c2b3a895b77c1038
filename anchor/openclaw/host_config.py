"""Find and read OpenClaw's configuration by the host's own rules.

Every CLI call comes through here, so keep the imports light.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyjson5

from anchor.errors import AnchorError

Config = dict[str, Any]

PLUGIN_ID = "anchor"
INCLUDE = "$include"
SECRETS = ("apiKey", "apiKeys.*", "databaseUrl", "embeddingsKey", "llmKey", "postgres.password")
"""The plugin's options that may be a secret reference."""
_MAX_INCLUDE_DEPTH = 10
_OBJECTS = (
    *("plugins", "plugins.entries", "plugins.entries.anchor.config", "plugins.entries.anchorclaw.config"),
    *("channels", "commands", "session", "env.vars", "hooks.internal", "hooks.internal.entries"),
)
_LISTS = ("plugins.allow", "plugins.deny", "plugins.load.paths", "commands.ownerAllowFrom")
_REFERENCE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]*)\}")


def state_dir() -> Path:
    """The folder where OpenClaw keeps its configuration, plugins and sessions."""
    if chosen := _variable("OPENCLAW_STATE_DIR"):
        return user_path(chosen)
    current, legacy = _profile_dir(), _home() / ".clawdbot"
    return legacy if current.name == ".openclaw" and not current.exists() and legacy.exists() else current


def config_path() -> Path:
    """The root configuration file, which need not exist."""
    if chosen := _variable("OPENCLAW_CONFIG_PATH"):
        return user_path(chosen)
    current, legacy = state_dir() / "openclaw.json", state_dir() / "clawdbot.json"
    return legacy if not current.exists() and legacy.exists() else current


def read_config() -> Config:
    """The configuration with includes merged and `${VAR}` as written; empty when there is none."""
    path = config_path()
    try:
        path.lstat()
    except FileNotFoundError, NotADirectoryError:
        return {}
    except OSError:
        pass  # A file out of reach may name a database, so reading it must fail.
    config = resolve_includes(read_file(path), path)
    if not isinstance(config, dict):
        raise AnchorError("configuration", f"{path} must hold one object, in braces. Correct the file.")
    return config


def read_file(path: Path) -> Any:
    """One JSON5 file as written."""
    try:
        return pyjson5.decode(path.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        raise AnchorError(
            "configuration",
            f"Cannot read OpenClaw's settings in {path}: {error.strerror}. Restore the file or its rights.",
        ) from None
    except pyjson5.Json5Exception as error:
        # The exception also carries what was parsed so far, passwords included.
        raise AnchorError(
            "configuration",
            f"{path} is not valid JSON5 in UTF-8: {error.message}. "
            "Save it as UTF-8 if it is not; `openclaw config validate` shows the line.",
        ) from None


def included_files(node: Mapping[str, Any], source: Path) -> list[Path]:
    """The files that an object of `source` includes, in the order they are merged."""
    names = node.get(INCLUDE, [])
    return [source.parent / str(name) for name in (names if isinstance(names, list) else [names])]


def resolve_includes(node: Any, source: Path, read: Callable[[Path], Any] = read_file, depth: int = 0) -> Any:
    """`node`, a part of the file `source`, with what it includes merged in."""
    if isinstance(node, list):
        return [resolve_includes(item, source, read, depth) for item in node]
    if not isinstance(node, dict):
        return node
    if depth > _MAX_INCLUDE_DEPTH:
        raise AnchorError(
            "configuration", f"The {INCLUDE} chain through {source} never ends. Remove the loop."
        )
    merged: Any = {}
    for path in included_files(node, source):
        merged = _merge(merged, resolve_includes(read(path), path, read, depth + 1))
    own = {key: resolve_includes(value, source, read, depth) for key, value in node.items() if key != INCLUDE}
    return _merge(merged, own) if own else merged


def lookup(config: Any, *keys: str) -> Any:
    """The value under `keys`, or None."""
    for key in keys:
        config = config.get(key) if isinstance(config, Mapping) else None
    return config


def check_shape(config: Config) -> None:
    """Refuse a configuration in which a part that setup or the doctor walks through has the wrong type."""
    for kind, name, paths in ((dict, "an object", _OBJECTS), (list, "a list", _LISTS)):
        for path in paths:
            if not isinstance(lookup(config, *path.split(".")), kind | None):
                raise AnchorError("configuration", f"{path} must be {name}. Correct it in {config_path()}.")


def host_variables(config: Config) -> dict[str, str]:
    """The variables that the host gives itself, whatever starts it: its `.env` file and `env.vars`."""
    variables = dict(lookup(config, "env", "vars") or {})
    if (dotenv_file := state_dir() / ".env").is_file():
        from dotenv import dotenv_values

        with dotenv_file.open(encoding="utf-8", errors="replace") as stream:  # as the host decodes it
            variables |= dotenv_values(stream=stream, interpolate=False)
    return {name: value for name, value in variables.items() if value and isinstance(value, str)}


def references(value: Any) -> Iterator[str]:
    """The names of the variables that `value` refers to."""
    if isinstance(value, str):
        yield from (name for escaped, name in _REFERENCE.findall(value) if not escaped)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item)


def expand(value: Any, config: Config) -> Any:
    """`value` with each `${VAR}` filled in. As in the host, an unset one stays as written."""

    def fill(match: re.Match[str]) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        return os.environ.get(name) or host_variables(config).get(name) or match[0]

    if isinstance(value, dict):
        return {key: expand(item, config) for key, item in value.items()}
    if isinstance(value, list):
        return [expand(item, config) for item in value]
    return _REFERENCE.sub(fill, value) if isinstance(value, str) else value


def plugin_config(config: Config | None = None) -> Config:
    """Our plugin's options as the host would hand them over; empty when it has none."""
    config = read_config() if config is None else config
    options = lookup(config, "plugins", "entries", PLUGIN_ID, "config")
    return resolve_options(options, config) if isinstance(options, dict) else {}


def is_supplement(config: Config) -> bool:
    """Whether Anchor is to serve beside another memory plugin, which keeps the slot and the files."""
    allowed = lookup(config, "plugins", "entries", PLUGIN_ID, "config", "allowDefaultCorpusSupplement")
    return bool(allowed) and lookup(config, "plugins", "slots", "memory") != PLUGIN_ID


def resolve_options(options: Config, config: Config) -> Config:
    """Fill in variables and secret references. Only the host can ask a secret store, so outside it the
    usual variable stands in for such a secret.
    """
    options = expand(options, config)
    for section, name, stand_in in (
        (options, "databaseUrl", "${ANCHOR_DATABASE_URL}"),
        (options, "embeddingsKey", os.environ.get("ANCHOR_EMBEDDINGS_KEY")),
        (options, "llmKey", os.environ.get("ANCHOR_LLM_KEY")),
        (options, "apiKey", os.environ.get("ANCHOR_API_KEY")),
        *((options["apiKeys"], agent, "") for agent in options.get("apiKeys") or ()),
        (options.get("postgres"), "password", None),  # libpq then tries PGPASSWORD and ~/.pgpass
    ):
        if section and (source := lookup(section, name, "source")):
            variable = f"${{{section[name].get('id')}}}"
            section[name] = expand(variable if source == "env" else stand_in, config)
    return dict(options)


def agent_workspaces(config: Config | None = None) -> dict[str, Path]:
    """Each agent's workspace folder by agent id, the default agent first."""
    config = read_config() if config is None else config
    agents = _agents(config)
    marked = [name for name, agent in agents.items() if agent.get("default") is True]
    heir = next(iter(agents)) if len(agents) == 1 else marked[0] if len(marked) == 1 else None
    base = _text(expand(lookup(config, "agents", "defaults", "workspace"), config))

    def folder(name: str) -> Path:
        if own := _text(expand(agents[name].get("workspace"), config)):
            return user_path(own)
        if name == heir:
            return user_path(base) if base else _default_workspace_dir()
        return user_path(base) / name if base else state_dir() / f"workspace-{name}"

    first = heir or _agent_id(lookup(config, "agents", "defaults", "systemAgent", "agentId"))
    return {name: folder(name) for name in sorted(agents, key=lambda name: name != first)}


def workspace_dir(config: Config | None = None) -> Path:
    """The default agent's workspace folder."""
    return next(iter(agent_workspaces(config).values()))


def user_path(text: str) -> Path:
    """A path as the host resolves it: `~` is OpenClaw's home, and links are not followed."""
    return _absolute(f"{_home()}{text[1:]}" if re.match(r"~($|[/\\])", text) else text)


def _agents(config: Config) -> dict[str, Config]:
    entries, listed = lookup(config, "agents", "entries"), lookup(config, "agents", "list")
    if isinstance(entries, dict):
        pairs = list(entries.items())
    else:
        pairs = [(lookup(agent, "id"), agent) for agent in listed] if isinstance(listed, list) else []
    return {_agent_id(name): agent for name, agent in pairs if isinstance(agent, dict)} or {"main": {}}


def _agent_id(name: Any) -> str:
    name = _text(name).lower()
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
        return str(name)
    return re.sub(r"[^a-z0-9_-]+", "-", name).strip("-")[:64] or "main"


def _default_workspace_dir() -> Path:
    if chosen := _variable("OPENCLAW_WORKSPACE_DIR"):
        return _absolute(chosen)
    return (state_dir() if _variable("OPENCLAW_STATE_DIR") else _profile_dir()) / "workspace"


def _profile_dir() -> Path:
    profile = _variable("OPENCLAW_PROFILE")
    return _home() / (".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}")


def _home() -> Path:
    chosen = _variable("OPENCLAW_HOME")
    return Path.home() if chosen in ("", "undefined", "null") else _absolute(Path(chosen).expanduser())


def _merge(base: Any, over: Any) -> Any:
    if isinstance(base, list) and isinstance(over, list):
        return base + over
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merge(base.get(key), value) for key, value in over.items()}
    return over


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a workspace's name hashes the path with links unresolved)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""
