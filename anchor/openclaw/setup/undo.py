"""Give OpenClaw its earlier memory back, with what was learned since. The database is left as it is."""

from anchor.errors import AnchorError
from anchor.openclaw import host_config
from anchor.openclaw.host_config import PLUGIN_ID
from anchor.openclaw.setup import pinning, plugin_copy
from anchor.openclaw.setup.config_draft import ConfigDraft
from anchor.openclaw.setup.file_memory import write_back
from anchor.openclaw.setup.install import RESTART, Say, changing_host, refuse_if_read_only
from anchor.openclaw.setup.journal import Journal, setup_dir
from anchor.openclaw.setup.settings import ALLOW, CORE_ENABLED, ENTRY, OPTIONS, SLOT


def uninstall(say: Say, *, restore_files: bool = True) -> None:
    """Take back setup's own changes. If the files cannot be restored, Anchor stays installed."""
    with changing_host():
        draft, journal = ConfigDraft(), Journal.load()
        if not journal.values and draft.get(SLOT) != PLUGIN_ID:
            say("Anchor is not set up in OpenClaw, so there is nothing to undo.")
            return
        earlier = draft.config
        host_config.check_shape(earlier)
        left = journal.take_back(draft)
        _vacate_slot(draft)
        refuse_if_read_only(draft, "Remove Anchor's settings there.")
        backup = draft.back_up(setup_dir() / "backups")
        # The slot goes first: while Anchor has it, a running gateway would empty MEMORY.md again.
        draft.save()
        try:
            if restore_files and not host_config.is_supplement(earlier):
                _restore_files(earlier, say)
        except BaseException:
            draft.revert()
            raise
        Journal(last_options=host_config.lookup(earlier, *OPTIONS) or {}).save()
        if journal.copied_plugin and draft.get(ENTRY) is None:
            plugin_copy.remove()
    say(
        f"Configuration: the memory slot is back with {draft.get(SLOT) or 'memory-core'}; backup in {backup}."
    )
    if left:
        say(f"Left as you changed them: {', '.join(left)}.")
    say(f"{RESTART}. The database keeps everything, and `anchor setup openclaw` returns to it.")


def _vacate_slot(draft: ConfigDraft) -> None:
    """Switch off what the journal does not cover: settings that the user wrote by hand."""
    if draft.get(SLOT) == PLUGIN_ID:
        draft.set(SLOT, None)
        if draft.get(CORE_ENABLED) is False:
            draft.set(CORE_ENABLED, True)
        if draft.get(ALLOW) and "memory-core" not in draft.get(ALLOW):
            draft.add_item(ALLOW, "memory-core")
    if draft.get((*ENTRY, "enabled")):
        draft.set((*ENTRY, "enabled"), False)


def _restore_files(config: host_config.Config, say: Say) -> None:
    options = host_config.plugin_config(config)
    try:
        for agent, workspace in host_config.agent_workspaces(config).items():
            with pinning.agent_memory(options, workspace, agent) as memory:
                written = write_back(memory, workspace)
            counts = f"{written.memories} memories and {written.notes} daily notes"
            say(f"Agent {agent}: wrote {counts} to {workspace}.")
            for remark in written.remarks:
                say(f"  {remark}")
    except (AnchorError, OSError) as error:
        raise AnchorError(
            error.code if isinstance(error, AnchorError) else "configuration",
            f"File memory could not be restored, so Anchor stays installed: {error}\n"
            "`anchor setup openclaw --undo --no-copy` changes the settings alone.",
        ) from None
