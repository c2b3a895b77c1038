"""Install Anchor into OpenClaw. Whatever can fail is tried before the configuration is touched."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from anchor.errors import AnchorError
from anchor.openclaw import host_config
from anchor.openclaw.host_config import PLUGIN_ID, Config, lookup
from anchor.openclaw.owners import Owners
from anchor.openclaw.setup import host_check, pinning, plugin_copy, settings
from anchor.openclaw.setup.config_draft import ConfigDraft
from anchor.openclaw.setup.journal import SECRET_OPTIONS, Journal, setup_dir
from anchor.openclaw.setup.moving import copy_memory
from anchor.openclaw.setup.settings import ALLOW, DENY, ENTRY, OPTIONS, PREDECESSOR
from anchor.openclaw.takeover import take_over

Say = Callable[[str], None]

RESTART = "Restart the gateway with `openclaw gateway restart`"


def install(say: Say, *, verify: bool = True, copy: bool = True) -> None:
    """Set up, or bring an earlier setup up to date.

    `verify` asks the host whether it loads the plugin. `copy` takes the memory along to a new database.
    """
    with changing_host():
        draft, journal = ConfigDraft(), Journal.load()
        if draft.get(("plugins", "enabled")) is False:
            raise AnchorError(
                "configuration", "All plugins are off. Run `openclaw config set plugins.enabled true` first."
            )
        earlier = draft.config
        host_config.check_shape(earlier)
        written = pinning.choose_options(earlier, {} if journal.values else journal.last_options, say)
        options, last = (host_config.resolve_options(o, earlier) for o in (written, journal.last_options))
        workspaces = host_config.agent_workspaces(earlier)
        _prepare_database(options, next(iter(workspaces.values())), earlier, say)
        moved = {}
        for agent, workspace in workspaces.items() if copy and last and last != options else ():
            if source := copy_memory(last, options, agent, workspace):
                moved[agent] = workspace
                say(f"Agent {agent}: memory copied from {source}, which keeps its own copy.")
        if not (supplement := host_config.is_supplement(earlier)):
            _take_slot(draft, journal, say)
        _enable(draft, journal, written)
        _write(draft, journal, earlier, say, verify=verify)
        for agent, workspace in moved.items():
            copy_memory(last, options, agent, workspace)  # what a running gateway has stored meanwhile
    for agent, workspace in () if supplement else workspaces.items():
        _import_notes(options, agent, workspace, say)
    if unset := sorted(set(host_config.references(written)) - set(host_config.host_variables(draft.config))):
        env_file = host_config.state_dir() / ".env"
        say(f"The gateway needs {', '.join(unset)} too: in its service's environment, or in {env_file}.")
    say(f"Owner: {Owners.from_config(host_config.expand(draft.config, draft.config)).describe()}.")
    say(f"{RESTART}; `anchor doctor` then checks each link.")


@contextmanager
def changing_host() -> Iterator[None]:
    """One setup or undo at a time, by the user whom OpenClaw runs as."""
    path, state = host_config.config_path(), host_config.state_dir()
    if not (path.exists() or state.is_dir() or host_check.is_possible()):
        raise AnchorError(
            "not_found",
            f"OpenClaw was not found: there is no {path} and no `openclaw` on PATH. "
            "Install it first, or set OPENCLAW_STATE_DIR to its folder.",
        )
    try:
        if state.exists() and state.stat().st_uid != os.geteuid():
            raise AnchorError(
                "forbidden", f"{state} belongs to another user. Run this as the user whom OpenClaw runs as."
            )
        for folder in (state, setup_dir()):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(setup_dir() / "lock"):
            yield
    except OSError as error:
        raise AnchorError("configuration", f"{error}. Correct that path and run the command again.") from None


def refuse_if_read_only(draft: ConfigDraft, cure: str) -> None:
    for name in ("OPENCLAW_CONFIG_READONLY", "OPENCLAW_NIX_MODE"):
        if draft.changed and os.environ.get(name) == "1":
            raise AnchorError(
                "configuration", f"{name}=1 says that openclaw.json is managed elsewhere. {cure}"
            )


def _prepare_database(options: Config, workspace: Path, earlier: Config, say: Say) -> None:
    """Start the private database, or give a new one its schema. An older schema is the user's to upgrade."""
    named = (lookup(earlier, *entry, "config") for entry in (ENTRY, PREDECESSOR))
    # PG* variables may have been left in the shell for some other database.
    is_meant = not pinning.chosen_by_libpq_variables() or any(pinning.names_server(o or {}) for o in named)
    with pinning.agent_memory(options, workspace) as memory:
        is_empty = "select to_regnamespace('anchor') is null"
        if is_meant and not memory.is_remote and memory.database.fetch_value(is_empty):
            memory.database.upgrade()
        memory.live().call("memory_status", {})
        say(f"Database: {memory.describe()}.")


def _take_slot(draft: ConfigDraft, journal: Journal, say: Say) -> None:
    for keys, value, _ in settings.for_the_slot(draft.config):
        journal.set(draft, keys, value)
    for keys, value, harm in settings.around_the_slot(draft.config):
        journal.set(draft, keys, value)
        say(f"Setting {'.'.join(keys)} to {json.dumps(value)}: otherwise {harm}.")
    if programs := os.environ.get("ANCHOR_POSTGRES_BIN"):
        folder = Path(programs).expanduser().absolute()
        journal.set(draft, ("env", "vars", "ANCHOR_POSTGRES_BIN"), str(folder))


def _enable(draft: ConfigDraft, journal: Journal, options: Config) -> None:
    journal.set(draft, (*ENTRY, "enabled"), True)
    for name, value in options.items():
        journal.set(draft, (*OPTIONS, name), value)
    if draft.get(ALLOW):  # a missing or empty list allows every plugin
        journal.set_listed(draft, ALLOW, PLUGIN_ID, True)
    journal.set_listed(draft, DENY, PLUGIN_ID, False)
    journal.set_listed(draft, ("plugins", "load", "paths"), str(plugin_copy.folder()), True)
    journal.last_options = options


def _write(draft: ConfigDraft, journal: Journal, earlier: Config, say: Say, *, verify: bool) -> None:
    had_plugin, earlier_journal = plugin_copy.folder().exists(), Journal.load()
    supplement = host_config.is_supplement(earlier)
    copied = plugin_copy.install(supplement=supplement)
    say(f"Plugin: {'installed in' if copied else 'up to date in'} {plugin_copy.folder()}.")
    refuse_if_read_only(draft, f"Make these changes there:\n{journal.describe()}")
    journal.copied_plugin |= not had_plugin
    if draft.changed:
        say(f"Configuration: backed up in {draft.back_up(setup_dir() / 'backups')}.")
    before, after = (lookup(c, *OPTIONS) or {} for c in (earlier, draft.config))
    journal.save()
    try:
        draft.save(private=any(before.get(name) != after.get(name) for name in SECRET_OPTIONS))
        if verify and not supplement and (copied or draft.changed):
            _verify(say)
    except BaseException:
        if draft.revert():
            earlier_journal.save()
            if not had_plugin:
                plugin_copy.remove()
        else:
            say("The configuration was edited meanwhile, and stays. `--undo` takes back setup's part.")
        raise
    if supplement:
        say("Configuration: Anchor adds its shared memories to the searches of the plugin that has the slot.")
    else:
        say("Configuration: Anchor has the memory slot and its hook permission; memory-core is off.")


def _verify(say: Say) -> None:
    if not host_check.is_possible():
        say("`openclaw` is not on PATH, so the host was not asked whether it loads the plugin.")
        return
    say("Asking OpenClaw to load the plugin...")
    if fault := host_check.find_fault():
        raise AnchorError(
            "configuration",
            f"Setup was taken back, because OpenClaw did not load the plugin. It says:\n{fault}\n"
            "Correct that and run setup again, or skip this check with --no-verify.",
        )


def _import_notes(options: Config, agent: str, workspace: Path, say: Say) -> None:
    """MEMORY.md is left for the plugin to replace: a running gateway relies on it until its restart."""
    with pinning.agent_memory(options, workspace, agent) as memory:
        problems = take_over(memory, workspace, cleanup=False, again=True).problems
        memory.sync()  # fetches the embedding model now, rather than during the first turns
        status = memory.status()
    held = f"{status.counts['memory']:,} memories and {status.counts['daily']:,} entries of daily notes"
    say(f"Agent {agent}: {held}, with the files in {workspace} imported.")
    for problem in problems:
        say(f"  {problem}")
    say(f"  Search by meaning: {status.semantic.state}. {status.semantic.detail or ''}".rstrip())
