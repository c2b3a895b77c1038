"""Install Anchor into OpenClaw. Whatever can fail is tried before the configuration is touched."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from anchor.errors import AnchorError
from anchor.openclaw import host_config
from anchor.openclaw.host_config import PLUGIN_ID, Config
from anchor.openclaw.owners import Owners, guests_in_main_session
from anchor.openclaw.setup import host_check, pinning, plugin_copy
from anchor.openclaw.setup.bypasses import bypasses, session_memory_is_the_only_hook
from anchor.openclaw.setup.config_draft import ConfigDraft
from anchor.openclaw.setup.journal import SECRET_OPTIONS, Journal, setup_dir
from anchor.openclaw.takeover import take_over

Say = Callable[[str], None]

SLOT = ("plugins", "slots", "memory")
ENTRY = ("plugins", "entries", PLUGIN_ID)
CORE_ENABLED = ("plugins", "entries", "memory-core", "enabled")
RESTART = "Restart the gateway with `openclaw gateway restart`"


def install(say: Say, *, verify: bool = True) -> None:
    """Set up, or bring an earlier setup up to date. `verify` asks the host whether it loads the plugin."""
    with changing_host():
        draft, journal = ConfigDraft(), Journal.load()
        if draft.get(("plugins", "enabled")) is False:
            raise AnchorError(
                "configuration", "All plugins are off. Run `openclaw config set plugins.enabled true` first."
            )
        earlier = draft.config
        host_config.check_shape(earlier)
        written = pinning.choose_options(earlier, journal.kept_options, say)
        options, workspaces = (
            host_config.resolve_options(written, earlier),
            host_config.agent_workspaces(earlier),
        )
        _prepare_database(options, next(iter(workspaces.values())), earlier, say)
        if not (supplement := host_config.is_supplement(earlier)):
            _take_slot(draft, journal, say)
        _enable(draft, journal, written)
        _write(draft, journal, earlier, say, verify=verify)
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
    named = (
        host_config.lookup(earlier, *ENTRY[:-1], name, "config") for name in (PLUGIN_ID, pinning.PREDECESSOR)
    )
    # PG* variables may have been left in the shell for some other database.
    is_meant = not pinning.chosen_by_libpq_variables() or any(pinning.names_server(o or {}) for o in named)
    with pinning.agent_memory(options, workspace) as memory:
        if (
            is_meant
            and not memory.is_remote
            and memory.database.fetch_value("select to_regnamespace('anchor') is null")
        ):
            memory.database.upgrade()
        memory.live().call("memory_status", {})
        say(f"Database: {memory.describe()}.")


def _take_slot(draft: ConfigDraft, journal: Journal, say: Say) -> None:
    settings: dict[tuple[str, ...], Any] = {
        SLOT: PLUGIN_ID,
        (*ENTRY, "hooks", "allowConversationAccess"): True,
        CORE_ENABLED: False,
    }
    for keys, harm in bypasses(draft.config).items():
        settings[keys] = False
        say(f"Switching off {'.'.join(keys[:-1])}: it {harm}.")
    if session_memory_is_the_only_hook(draft.config):
        settings["hooks", "internal", "enabled"] = None  # with no hook named, this flag starts all of them
    if draft.get((*ENTRY, "hooks", "allowPromptInjection")) is False:
        settings[*ENTRY, "hooks", "allowPromptInjection"] = True
    if draft.get((*ENTRY[:-1], pinning.PREDECESSOR)) is not None or draft.get(SLOT) == pinning.PREDECESSOR:
        settings[*ENTRY[:-1], pinning.PREDECESSOR, "enabled"] = False
    if programs := os.environ.get(pinning.PROGRAMS_VARIABLE):
        settings["env", "vars", pinning.PROGRAMS_VARIABLE] = str(Path(programs).expanduser().absolute())
    guests = guests_in_main_session(host_config.expand(draft.config, draft.config))
    if guests and draft.get(("session", "dmScope")) is None:
        settings["session", "dmScope"] = "per-channel-peer"
        say(
            "Setting session.dmScope to per-channel-peer, giving each sender their own conversation: "
            f"OpenClaw would otherwise show the owner's recent messages to {', '.join(guests)}."
        )
    for keys, value in settings.items():
        journal.set(draft, keys, value)


def _enable(draft: ConfigDraft, journal: Journal, options: Config) -> None:
    journal.set(draft, (*ENTRY, "enabled"), True)
    for name, value in options.items():
        journal.set(draft, (*ENTRY, "config", name), value)
    if draft.get(("plugins", "allow")):  # a missing or empty list allows every plugin
        journal.set_listed(draft, ("plugins", "allow"), PLUGIN_ID, True)
    journal.set_listed(draft, ("plugins", "deny"), PLUGIN_ID, False)
    journal.set_listed(draft, ("plugins", "load", "paths"), str(plugin_copy.folder()), True)
    journal.kept_options = {}


def _write(draft: ConfigDraft, journal: Journal, earlier: Config, say: Say, *, verify: bool) -> None:
    had_plugin, earlier_journal = plugin_copy.folder().exists(), Journal.load()
    supplement = host_config.is_supplement(earlier)
    copied = plugin_copy.install(supplement=supplement)
    say(f"Plugin: {'installed in' if copied else 'up to date in'} {plugin_copy.folder()}.")
    refuse_if_read_only(draft, f"Make these changes there:\n{journal.describe()}")
    journal.copied_plugin |= not had_plugin
    if draft.changed:
        say(f"Configuration: backed up in {draft.back_up(setup_dir() / 'backups')}.")
    before, after = (host_config.lookup(c, *ENTRY, "config") or {} for c in (earlier, draft.config))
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
        result = take_over(memory, workspace, cleanup=False, again=True)
        say(f"Agent {agent}: {result.stored} new entries imported from {workspace}.")
        for problem in result.problems:
            say(f"  {problem}")
        memory.sync()  # fetches the embedding model now, rather than during the first turns
        semantic = memory.status().semantic
    say(f"  Search by meaning: {semantic.state}. {semantic.detail or ''}".rstrip())
