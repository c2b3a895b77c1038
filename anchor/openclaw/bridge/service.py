"""What the plugin can ask of its child. Each method takes the host's facts about a turn."""

import json
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_snake

from anchor.errors import AnchorError
from anchor.extraction.model import DAILY_TOKENS, HOST
from anchor.json_data import Json
from anchor.memory import Memory
from anchor.openclaw import tools
from anchor.openclaw.bridge import file_guard
from anchor.openclaw.bridge.agent import Agent
from anchor.openclaw.bridge.callers import Callers, Facts
from anchor.openclaw.bridge.host_model import HostModel
from anchor.openclaw.host_config import agent_workspaces, lookup
from anchor.openclaw.options import Options
from anchor.openclaw.owners import is_incognito
from anchor.readers import transcript

METHODS: dict[str, Callable[..., object]] = {}

# CogMem's names for the kinds of fact.
_RECALL_TYPES = {"world": ["memory", "daily", "wiki"], "experience": ["sessions"], "observation": ["memory"]}


def method(function: Callable[..., object]) -> Callable[..., object]:
    def call(service: Service, facts: Json | None = None, **params: Any) -> object:
        turn = Facts.model_validate(facts or {})
        named = {to_snake(name): value for name, value in params.items()}
        return function(service, service.agent(turn.agent_id), turn, **named)

    METHODS[function.__name__] = call
    return function


class Service:
    def __init__(self, options: Json) -> None:
        self._options = Options.parse(options)
        self._memory: Memory | None = None
        self._agents: dict[tuple[str, Path], Agent] = {}
        self._opening = threading.Lock()
        cap, mission = self._options.llm_daily_tokens, self._options.bank_mission
        self._host_model = HostModel(HOST, HOST, None, DAILY_TOKENS if cap is None else cap, mission)

    def follow(self, host: Json) -> None:
        """Take up the host's configuration, which can change while the gateway runs."""
        self._callers, self._workspaces = Callers(host), agent_workspaces(host)
        self._citations = lookup(host, "memory", "citations") or "auto"

    def close(self) -> None:
        if self._memory:
            self._memory.close()

    def agent(self, name: str | None) -> Agent:
        name = name or next(iter(self._workspaces))
        if name not in self._workspaces:
            known = ", ".join(self._workspaces)
            raise AnchorError("not_found", f"OpenClaw has no agent {name!r}. Its agents are: {known}.")
        # Always the agent's own folder: a turn's can be a sandbox's copy, or a subagent's project.
        workspace = self._workspaces[name]
        with self._opening:
            if (name, workspace) not in self._agents:
                llm = self._host_model if self._options.llm_url == HOST else None
                self._memory = self._memory or self._options.connect(workspace, llm)
                memory = self._options.memory_of(name, self._workspaces, self._memory)
                self._agents[name, workspace] = Agent(name, workspace, memory, self._options)
            return self._agents[name, workspace]

    @method
    def agents(self, agent: Agent, facts: Facts) -> list[str]:
        return list(self._workspaces)

    @method
    def import_notes(self, agent: Agent, facts: Facts) -> None:
        agent.import_notes()

    @method
    def import_transcripts(self, agent: Agent, facts: Facts, state_dir: str) -> None:
        agent.import_transcripts(Path(state_dir), self._callers.owners)

    @method
    def bookmark(self, agent: Agent, facts: Facts) -> Json:
        if is_incognito(facts.session_key):
            return {"wanted": False}  # not even read, so that its words reach no server or log
        return {"wanted": True, **agent.capture.bookmark(str(facts.session_id))}

    @method
    def capture(self, agent: Agent, facts: Facts, entries: list[Json], cursor: str, turn: Json) -> Json:
        """`turn` is the one in progress where the page begins; the reply has the one where it ends."""
        said = transcript.messages(
            entries,
            session_key=facts.session_key,
            owners=self._callers.owners,
            exclude=self._options.exclude_providers,
            turn=turn,
        )
        wanted = [message for message in said if message["role"] in self._options.retain_roles]
        bookmark = {"cursor": cursor, "turn": turn}
        stored = agent.capture.store(str(facts.session_id), bookmark, wanted, facts.session_key)
        return {"stored": stored, "turn": turn}

    @method
    def host_model(self, agent: Agent, facts: Facts, answer: Json | None = None) -> Json | None:
        return self._host_model.exchange(answer)

    @method
    def snapshot(self, agent: Agent, facts: Facts) -> str:
        agent.import_notes()
        if not (budget := self._snapshot_chars(facts)):
            return ""
        text = self._for_prompt(agent, facts, "memory_snapshot", {"maxChars": budget})
        return f"## MEMORY.md\n{text}" if text else ""

    @method
    def recall(self, agent: Agent, facts: Facts, prompt: str, earlier: list[Json], live_since: float) -> str:
        options = self._options
        if facts.is_scheduled or self._is_excluded(facts) or not prompt.strip():
            return ""
        before = transcript.messages({"message": message} for message in earlier)
        query = prompt
        for text in reversed([message["text"] for message in before if "origin" not in message]):
            # Only into the room that is left: a long query loses its middle, which would be the prompt's end.
            query += f"\n{text}"[: max(0, options.recall_max_query_chars - len(query))]
        types = [name for given in options.recall_types or () for name in _RECALL_TYPES.get(given, [given])]
        args = {
            "session": facts.session_id,
            "prompt": query,
            "budget": options.recall_budget,
            "maxTokens": options.recall_max_tokens,
            "topK": options.recall_top_k,
            "types": types,
            "maxQueryChars": options.recall_max_query_chars,
            "preamble": options.recall_prompt_preamble,
            "liveSince": datetime.fromtimestamp(live_since / 1000, UTC).isoformat(),
            "snapshotChars": self._snapshot_chars(facts),
        }
        given = {name: value for name, value in args.items() if value}
        return self._for_prompt(agent, facts, "recall_context", given)

    @method
    def tool(self, agent: Agent, facts: Facts, name: str, args: Json) -> Json:
        tools.check(name, args, self._options.extra_tools)
        agent.import_notes()
        caller = self._callers.of(facts)
        result = agent.memory.call(name, args, caller)
        if self._citations == "off" or (self._citations == "auto" and "group" in caller):
            for hit in result.get("results", []):
                hit.pop("citation", None)
        return result

    @method
    def is_owner_in_private(self, agent: Agent, facts: Facts) -> bool:
        """Not incognito either, whose words must reach no other plugin's server."""
        caller = self._callers.of(facts)
        return bool(caller["owner"]) and not caller.keys() & {"group", "incognito"}

    @method
    def read_shared(self, agent: Agent, facts: Facts, name: str, args: Json) -> Json:
        """For the corpus supplement, which leaves the workspace's files to the plugin that has the slot."""
        return agent.memory.call(name, args, {"owner": False})

    @method
    def guard(self, agent: Agent, facts: Facts, tool: str, args: Json) -> str | None:
        caller = self._callers.of(facts)
        if (caller["owner"] or facts.is_owners_job) and not caller.keys() & {"group", "incognito"}:
            return None
        return file_guard.divert(agent.memory, caller, agent.workspace, tool, args)

    @method
    def manager_status(self, agent: Agent, facts: Facts) -> Json:
        """`memory_status`, in the shape that the host's status and doctor read."""
        status = agent.memory.call("memory_status", {}, self._callers.of(facts))
        return {
            "backend": "builtin",
            "provider": "anchor",
            "workspaceDir": str(agent.workspace),
            "files": status["counts"]["memory"],
            "chunks": sum(status["counts"].values()),
            "sources": ["memory", "sessions"],
            "fts": {"enabled": True, "available": True},
            "vector": {"enabled": status["semantic"]["state"] != "off"},
            "custom": status,
        }

    @method
    def command(self, agent: Agent, facts: Facts, name: str, args: Json, as_json: bool) -> str:
        """What `openclaw memory` prints."""
        from click import unstyle

        from anchor.cli.operating import status_lines
        from anchor.cli.reading import hits

        agent.import_notes()
        result = agent.memory.call(name, args)
        if as_json:
            return json.dumps(result, indent=2, ensure_ascii=False)
        if name == "memory_status":
            return unstyle("\n".join(status_lines(result)))
        if name == "sync":
            return "Everything is indexed."
        hint = "" if args.get("corpus") else " `--corpus all` searches past conversations too."
        return unstyle("\n".join(hits(result["results"]))) or f"Nothing found.{hint}"

    def _for_prompt(self, agent: Agent, facts: Facts, name: str, args: Json) -> str:
        """The plugin would answer a failure by skipping later calls, which may well have a copy."""
        try:
            return str(agent.memory.call(name, args, self._callers.of(facts))["text"])
        except AnchorError as error:
            if error.code != "unavailable":
                raise
            return ""

    def _snapshot_chars(self, facts: Facts) -> int:
        """As with the file, jobs and sub-runs get no MEMORY.md."""
        left_out = facts.is_job or facts.is_sub_run or self._is_excluded(facts)
        return 0 if left_out else self._options.snapshot_max_chars

    def _is_excluded(self, facts: Facts) -> bool:
        return not {facts.channel, facts.provider}.isdisjoint(self._options.exclude_providers)
