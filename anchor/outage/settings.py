"""Which servers or replicas are meant, by the arguments, the environment or the plugin's options."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from anchor.config import default_workspace
from anchor.openclaw import host_config

Urls = str | Sequence[str] | None


def server_urls(url: Urls, names_database: bool) -> list[str]:
    """Empty when a database is meant. Arguments come first, then the environment, then the plugin."""
    if url or names_database:
        is_database = isinstance(url, str) and not url.strip().lower().startswith(("http://", "https://"))
        return [] if is_database else _listed(url)
    if os.environ.get("ANCHOR_SERVER_URL") or os.environ.get("ANCHOR_DATABASE_URL"):
        return _listed(os.environ.get("ANCHOR_SERVER_URL"))
    return _listed(host_config.plugin_config().get("serverUrl"))


def replica_urls(given: Urls, names_database: bool) -> list[str]:
    """Those of the environment belong to its own database, and not to one named in an argument."""
    if given is None and not names_database:
        given = os.environ.get("ANCHOR_REPLICA_URLS")
    return given.split() if isinstance(given, str) else list(given or ())


def own_key(agent: str, keys: Mapping[str, Any]) -> str | None:
    variable = "ANCHOR_API_KEY_" + re.sub("[^A-Z0-9]", "_", agent.upper())
    return os.environ.get(variable) or keys.get(agent)


def default_key() -> str | None:
    """The key for the CLI and the API: that of OpenClaw's default agent, unless ANCHOR_API_KEY is set."""
    if key := os.environ.get("ANCHOR_API_KEY"):
        return key
    config = host_config.read_config()
    options, agent = host_config.plugin_config(config), next(iter(host_config.agent_workspaces(config)))
    return own_key(agent, options.get("apiKeys") or {}) or options.get("apiKey")


def bank() -> str | None:
    """The workspace that the plugin's `bankId` names. Without one, a key decides its own."""
    return default_workspace() if host_config.plugin_config().get("bankId") else None


def _listed(urls: Urls) -> list[str]:
    return urls.replace(",", " ").split() if isinstance(urls, str) else list(urls or ())
