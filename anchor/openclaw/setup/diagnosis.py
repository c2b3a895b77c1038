"""The doctor's checks on OpenClaw's side. They read files and run no `openclaw` command, which is slow."""

import json
import os
import subprocess
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from anchor.openclaw import host_config
from anchor.openclaw.host_config import PLUGIN_ID, Config, lookup
from anchor.openclaw.owners import Owners, admitted
from anchor.openclaw.setup import pinning, plugin_copy, settings
from anchor.openclaw.tools import TOOLS

SETUP = "Run `anchor setup openclaw`."
_SECONDS = 20


class Check(NamedTuple):
    name: str
    status: Literal["ok", "note", "warning", "failed"]
    detail: str
    cure: str | None = None


def check_settings(config: Config) -> Iterator[Check]:
    plugins = partial(lookup, config, "plugins")
    yield _check_plugin(config)
    blocks = {
        "plugins.enabled is false": plugins("enabled") is False,
        "plugins.allow leaves it out": plugins("allow") and PLUGIN_ID not in plugins("allow"),
        "plugins.deny lists it": PLUGIN_ID in (plugins("deny") or []),
        "its entry is switched off": plugins("entries", PLUGIN_ID, "enabled") is False,
    }
    faults = [*filter(blocks.get, blocks), *(setting.harm for setting in settings.for_the_slot(config))]
    yield _verdict("slot", "; ".join(faults), "Anchor is the memory plugin, and has its hooks")
    for keys, _, harm in settings.around_the_slot(config):
        yield Check(".".join(keys), "warning", harm, SETUP)
    yield from _check_tools(config)


def check_bridge(python: str) -> Check:
    """Start the plugin's Python as the gateway does."""
    command, ping = [python, "-P", "-E", "-m", "anchor.openclaw.bridge"], '{"id": 1, "method": "ping"}\n'
    ours = version("anchor-memory")
    try:
        done = subprocess.run(command, input=ping, capture_output=True, errors="replace", timeout=_SECONDS)
        theirs = json.loads(done.stdout.partition("\n")[0])["result"]["version"]
        fault = theirs != ours and f"it runs {theirs}, not {ours}"
    except (OSError, subprocess.TimeoutExpired) as error:
        fault = str(error)
    except ValueError, KeyError, TypeError:
        fault = "no answer: " + (done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
    return _verdict("bridge", fault, f"Anchor {ours} answers in {python}")


def check_environment(config: Config, options: Config) -> Iterator[Check]:
    """Whether this shell's `anchor` commands reach the same memory as the agent."""
    url = os.environ.get(pinning.URL_VARIABLE)
    in_gateway = options.get("databaseUrl") or host_config.host_variables(config).get(pinning.URL_VARIABLE)
    home, gateway_home = os.environ.get("ANCHOR_HOME"), options.get("home") or "~/.anchor"
    differing = {
        pinning.URL_VARIABLE: url and url != in_gateway,
        "ANCHOR_HOME": home
        and Path(home).expanduser().resolve() != Path(gateway_home).expanduser().resolve(),
    }
    for name in filter(differing.get, differing):
        yield Check(
            "environment",
            "warning",
            f"{name} in this shell differs from the plugin's options, so the agent may have another memory",
            f"Unset {name}, or run `anchor setup openclaw` to give it to the agent.",
        )


def check_owner(config: Config) -> Iterator[Check]:
    owners = Owners.from_config(config)
    if admitted(config) and not owners.senders:
        cure = "Run `openclaw config set commands.ownerAllowFrom '[\"telegram:YOUR_ID\"]'` with your own id."
        yield Check("owner", "warning", owners.describe(), cure)
    else:
        yield Check("owner", "ok", owners.describe())
    is_shared = lookup(config, *settings.DM_SCOPE) == "main"
    if is_shared and admitted(config) and settings.others_may_write(config):
        cure = "Run `openclaw config set session.dmScope per-channel-peer`."
        yield Check("session.dmScope", "warning", settings.SHARED_CONVERSATION, cure)


def _verdict(name: str, fault: str | Literal[False], otherwise: str) -> Check:
    return Check(name, "failed", fault, SETUP) if fault else Check(name, "ok", otherwise)


def _check_plugin(config: Config) -> Check:
    listed = [host_config.user_path(str(path)) for path in lookup(config, "plugins", "load", "paths") or []]
    for folder in (*listed, plugin_copy.folder()):
        manifest = folder / "openclaw.plugin.json"
        if manifest.is_file() and lookup(host_config.read_file(manifest), "id") == PLUGIN_ID:
            fault = not plugin_copy.is_current(folder) and f"the copy in {folder} is not this version's"
            return _verdict("plugin", fault, f"current, in {folder}")
    return Check("plugin", "failed", f"not installed in {plugin_copy.folder()}", SETUP)


def _check_tools(config: Config) -> Iterator[Check]:
    def listed(tool: str, *lists: str) -> bool:
        patterns = [str(p).lower() for name in lists for p in lookup(config, "tools", name) or []]
        groups = ["group:memory"] if tool in ("memory_search", "memory_get") else []
        return any(
            fnmatchcase(name, p) for p in patterns for name in (tool, PLUGIN_ID, "group:plugins", *groups)
        )

    is_closed = lookup(config, "tools", "allow")
    hidden = [t for t in TOOLS if listed(t, "deny") or (is_closed and not listed(t, "allow", "alsoAllow"))]
    if hidden:
        cure = f'Add "{PLUGIN_ID}" to tools.allow, or take them out of tools.deny.'
        yield Check("tools", "warning", f"the tool policy hides {', '.join(hidden)} from the model", cure)
