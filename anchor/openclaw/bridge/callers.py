"""The one place where what the host tells of a turn becomes a `caller`."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from anchor.json_data import Json
from anchor.openclaw.host_config import lookup
from anchor.openclaw.owners import OPERATOR_CHANNELS, Owners, group_of, is_incognito
from anchor.readers import transcript
from anchor.readers.senders import UNKNOWN_GROUP, UNKNOWN_SENDER

_SUB_RUN = re.compile(r":(?:subagent|acp|active-memory|internal-session-effects):")
_JOB = re.compile(r"^(?:agent:[^:]+:)?(?:cron|hook):")
_NOT_A_CHAT = OPERATOR_CHANNELS | {"heartbeat", "cron", "cron-event", "exec-event"}


class _Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Flush(_Wire):
    """The conversation that a flush before compaction sums up."""

    session_key: str | None = None
    prompts: list[Json] = []


class Facts(_Wire):
    """The host's names, unchanged. With none of them set, it is the operator at the terminal."""

    agent_id: str | None = None
    session_key: str = ""
    session_id: str | None = None
    channel: str = ""
    chat_id: str | None = None
    sender_id: str | None = None
    sender_is_owner: bool | None = None
    provider: str | None = None
    trigger: str = "user"
    input_provenance: Json = {}
    sandboxed: bool = False
    anonymous: bool = False
    from_scheduler: bool = False
    """Tells a cron job, which only the owner can set up, from a webhook. Their keys look alike."""
    flush: Flush | None = None
    parent: Facts | None = None

    @property
    def is_job(self) -> bool:
        """A cron job or webhook, or work that one of them handed on."""
        return self.parent.is_job if self.parent else bool(_JOB.match(self.session_key))

    @property
    def is_owners_job(self) -> bool:
        return self.parent.is_owners_job if self.parent else self.from_scheduler

    @property
    def is_scheduled(self) -> bool:
        """Started by the host's clock or events, and not by a message."""
        return self.trigger != "user" or self.input_provenance.get("kind") == "internal_system"

    @property
    def is_sub_run(self) -> bool:
        return bool(_SUB_RUN.search(self.session_key))


class Callers:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.owners = Owners.from_config(config)
        self._config = config
        routes = [config, *(config.get("bindings") or [])]
        self._groups_lack_keys = lookup(config, "session", "scope") == "global" or any(
            lookup(route, "session", "groupScope") == "main" for route in routes
        )

    def of(self, facts: Facts) -> Json:
        caller = self._audience(facts) | self._visible_sessions(facts)
        if is_incognito(facts.session_key) or (facts.parent and self.of(facts.parent).get("incognito")):
            caller["incognito"] = True
        if facts.session_id:
            caller |= {"session": facts.session_id, "at": datetime.now(UTC).isoformat()}
        if facts.agent_id:
            caller["agent"] = facts.agent_id
        if zone := lookup(self._config, "agents", "defaults", "userTimezone"):
            caller["timeZone"] = zone
        return caller

    def _audience(self, facts: Facts) -> Json:
        nobody = {"owner": False}
        if facts.flush:
            return self._flush_audience(facts.flush)
        if facts.parent and not facts.sender_id:
            return self._audience(facts.parent)
        is_webhook = facts.is_job and not facts.from_scheduler
        if facts.anonymous or ((is_webhook or facts.is_sub_run) and not facts.sender_id):
            return nobody
        if facts.input_provenance.get("kind") == "inter_session":
            # Its reply goes both to this conversation and to the one that asked.
            return nobody
        if facts.is_scheduled:
            # Nobody is speaking, so what counts is who will read the reply.
            if facts.channel in _NOT_A_CHAT:
                return self.owners.caller(facts.session_key)
            return self.owners.caller(facts.session_key, facts.channel, facts.chat_id)
        caller = self.owners.caller(facts.session_key, facts.channel, facts.sender_id, facts.sender_is_owner)
        if self._may_be_unnamed_group(facts):
            caller["group"] = f"{facts.channel}:group:{facts.chat_id}"
        return caller

    def _may_be_unnamed_group(self, facts: Facts) -> bool:
        """A room can be routed into the main session, or bound to a subagent's, and then no key names it."""
        return (
            (self._groups_lack_keys or facts.is_sub_run)
            and facts.channel not in OPERATOR_CHANNELS
            and facts.chat_id != facts.sender_id
            and not group_of(facts.session_key)
            and ":direct:" not in facts.session_key
        )

    def _flush_audience(self, flush: Flush) -> Json:
        """Notes may repeat anything in the conversation, so if it had several audiences, none gets them."""
        if group := group_of(flush.session_key):
            return {"owner": False, "sender": UNKNOWN_SENDER, "group": group}
        events = ({"message": prompt} for prompt in flush.prompts)
        said = transcript.messages(events, session_key=flush.session_key, owners=self.owners)
        callers = [message["caller"] for message in said if "origin" not in message]
        audiences = {(c.get("group"), None if c["owner"] else c.get("sender")) for c in callers}
        if flush.session_key and len(audiences) == 1:
            return dict(callers[-1])
        return {"owner": False, "sender": UNKNOWN_SENDER, "group": UNKNOWN_GROUP}

    def _visible_sessions(self, facts: Facts) -> Json:
        """The host's `tools.sessions.visibility`. A tree is one session here: subagents are never stored."""
        if not facts.session_key:
            return {}
        asking = facts.parent if facts.parent and ":active-memory:" in facts.session_key else facts
        visibility = lookup(self._config, "tools", "sessions", "visibility") or "all"
        clamp = lookup(self._config, "agents", "defaults", "sandbox", "sessionToolsVisibility") or "spawned"
        main = f"agent:{facts.agent_id}:{lookup(self._config, 'session', 'mainKey') or 'main'}"
        if (
            visibility == "self"
            or (visibility == "tree" and asking.session_key != main)
            or (asking.sandboxed and clamp == "spawned")
        ):
            return {"visibleSessions": [asking.session_key]}
        between = lookup(self._config, "tools", "agentToAgent") or {}
        is_open = between.get("enabled", True) and "*" in (between.get("allow") or ["*"])
        return {} if visibility == "all" and is_open else {"onlyAgent": True}
