"""Check each link from OpenClaw to the database. A broken link hides only the checks that depend on it."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anchor
from anchor.cli.terminal import in_words, local_time
from anchor.database import REVISION, Database, PrivateDatabase
from anchor.database.configured import is_this_machine
from anchor.errors import AnchorError
from anchor.openclaw import host_config
from anchor.openclaw.host_config import PLUGIN_ID, Config, lookup
from anchor.openclaw.options import Options
from anchor.openclaw.setup import diagnosis, pinning
from anchor.openclaw.setup.diagnosis import Check
from anchor.openclaw.setup.settings import ENTRY, SLOT

if TYPE_CHECKING:
    from anchor.memory import Memory


def examine(*, user: str | None = None, workspace: str | None = None) -> Iterator[Check]:
    """Look at each agent's memory or, given a `user` or `workspace`, at that one."""
    path = host_config.config_path()
    try:
        written = host_config.read_config()
        host_config.check_shape(written)
    except AnchorError as error:
        yield _failure("openclaw", error)
        return
    config = host_config.expand(written, written)
    options = host_config.plugin_config(written)
    if not path.exists():
        cure = "To give an agent this memory, install OpenClaw and run `anchor setup openclaw`."
        yield Check("openclaw", "note", f"not found: there is no {path}", cure)
    elif lookup(config, *ENTRY) is None and lookup(config, *SLOT) != PLUGIN_ID:
        yield Check("openclaw", "failed", f"{path} does not use Anchor", diagnosis.SETUP)
    else:
        yield Check("openclaw", "ok", f"read {path}")
        if not host_config.is_supplement(config):
            yield from diagnosis.check_settings(config)
        yield from diagnosis.check_owner(config)
        try:
            yield diagnosis.check_bridge(Options.parse(options).python)
        except AnchorError as error:
            yield _failure("options", error)
            return
        yield from diagnosis.check_environment(written, options)
    yield from _check_memories(written, options, user, workspace)


def _check_memories(
    config: Config, options: Config, user: str | None, workspace: str | None
) -> Iterator[Check]:
    folders = host_config.agent_workspaces(config)
    default = next(iter(folders.values()))
    link = "database"
    memories: dict[str, Memory] = {}
    try:
        opened: AbstractContextManager[Memory] = (
            pinning.agent_memory(options, default) if options else anchor.connect()
        )
        with opened as memory:
            if user or workspace or not options:
                memories["memory"] = memory.scoped(user=user, workspace=workspace)
            else:
                parsed = Options.parse(options)
                memories = {f"memory of {name}": parsed.memory_of(name, folders, memory) for name in folders}
            if memory.is_remote:
                link = "server"
            elif isinstance(memory.database, PrivateDatabase) and not memory.database.cluster.folder.exists():
                missing = f"{memory.database.describe()} does not exist yet"
                parent = next(filter(Path.exists, memory.database.cluster.folder.parents))
                if not os.access(parent, os.W_OK):
                    raise AnchorError(
                        "configuration", f"{missing}, and {parent} is read-only. Set ANCHOR_HOME."
                    )
                cure = diagnosis.SETUP if options else "None is needed: it is created on first use."
                yield Check("database", "warning" if options else "note", missing, cure)
                return
            else:
                yield from _check_server(memory.database)
                link = "schema"
            statuses = {name: each.live().call("memory_status", {}) for name, each in memories.items()}
    except AnchorError as error:
        yield _failure(link, error)
        yield from (check for item in memories.items() for check in _check_spool(*item))
        return
    yield Check("schema", "ok", f"serves revision {REVISION}")
    yield from dict.fromkeys(check for item in statuses.items() for check in _check_activity(*item))


def _check_spool(name: str, memory: Memory) -> Iterator[Check]:
    with memory:
        counts, warnings = memory.spool()
    if waiting := counts.get("spool"):
        yield Check(name, "warning", f"queued writes: {waiting}", "They are delivered once memory is back.")
    yield from (_failure(name, warning) for warning in warnings)


def _check_server(database: Database) -> Iterator[Check]:
    with database.connection() as connection:
        info, encrypted = connection.info, connection.pgconn.ssl_in_use
        major, host, role = info.server_version // 10_000, info.host, info.user
        mode = info.get_parameters().get("sslmode")
    yield Check("database", "ok", f"PostgreSQL {major}, {database.describe()}")
    if encrypted and mode == "verify-full":
        yield Check("tls", "ok", "encrypted, and the server's certificate and name are verified")
    elif is_this_machine(host):
        yield Check("tls", "ok", "encrypted, on this machine" if encrypted else "not needed on this machine")
    else:
        detail = f"{host} is not verified" if encrypted else f"memories travel to {host} unencrypted"
        yield Check("tls", "warning", detail, "Set sslMode to verify-full, and sslCa to the server's CA.")
    if database.fetch_value("select rolsuper or rolbypassrls from pg_roles where rolname = current_user"):
        yield Check(
            "role",
            "warning",
            f"{role} bypasses row-level security: Anchor's functions keep to their scope, plain SQL does not",
            "Connect as an ordinary role that owns the database.",
        )
    else:
        yield Check("role", "ok", f"row-level security applies to {role}")


def _check_activity(name: str, status: dict[str, Any]) -> Iterator[Check]:
    facts = {
        "last capture": local_time(status.get("lastCaptureAt")) or "never",
        "last injection": local_time(status.get("lastInjectionAt")) or "never",
        "skipped": in_words(status["skips"]),
        "queued": in_words(status["queues"]),
    }
    yield Check(name, "ok", "; ".join([in_words(status["counts"]), *map(": ".join, facts.items())]))
    if (semantic := status["semantic"])["state"] != "failing":  # a failure is among the warnings
        detail = ". ".join(filter(None, [semantic["state"], semantic.get("detail")]))
        yield Check("search by meaning", "note" if semantic.get("detail") else "ok", detail)
    for warning in status["warnings"]:
        yield _failure(name, warning)


def _failure(name: str, message: object) -> Check:
    """Our messages give the cause in their first sentence, and then the cure."""
    cause, _, cure = str(message).partition(". ")
    return Check(name, "failed", cause, cure or None)
