"""The plugin's options: `plugins.entries.anchor.config` in openclaw.json."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.alias_generators import to_camel

from anchor.config import PostgresConfig, configured_scope
from anchor.errors import AnchorError, faults
from anchor.openclaw.tools import EXTRA_TOOLS
from anchor.operations.base import MAX_QUERY, Corpus, MemoryType
from anchor.outage.settings import own_key

if TYPE_CHECKING:
    from anchor.extraction.model import ChatModel
    from anchor.memory import Memory


class _Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, use_attribute_docstrings=True
    )


class ImportOptions(_Section):
    cleanup_memory_md_after_import: bool = True
    """Back MEMORY.md up and leave a stub, once its import has committed."""


class Identity(_Section):
    external_id: str | None = Field(None, min_length=1)
    """Whose memory it is, in place of the name of the OS user."""


class Options(_Section):
    python: str = "python3"
    """The Python that has Anchor installed. `anchor setup openclaw` fills it in."""
    home: str | None = None
    """Anchor's own folder, in place of ANCHOR_HOME."""
    database_url: str | None = Field(None, repr=False)
    """A PostgreSQL URL, in place of ANCHOR_DATABASE_URL."""
    postgres: PostgresConfig | None = Field(None, repr=False)
    """The database, field by field. With neither this nor a URL, Anchor runs a private one."""
    replica_urls: tuple[str, ...] | None = Field(None, repr=False)
    """PostgreSQL URLs of streaming replicas, which take the searches."""
    server_url: str | tuple[str, ...] | None = None
    """One or more Anchor servers, in place of a database. ANCHOR_TRUSTED_ORIGIN must name a remote one."""
    api_key: str | None = Field(None, repr=False)
    """The key of agents that have none of their own, in place of ANCHOR_API_KEY."""
    api_keys: dict[str, str] | None = Field(None, repr=False)
    """Keys by agent id. The variable ANCHOR_API_KEY_<AGENT_ID> comes first."""
    embeddings: str | None = Field(None, min_length=1)
    """In place of ANCHOR_EMBEDDINGS: `off`, a model's name on Hugging Face, a folder, or a URL."""
    embeddings_model: str | None = None
    """The model to ask that endpoint for."""
    embeddings_key: str | None = Field(None, repr=False)
    """That endpoint's API key."""
    llm_url: str | None = None
    """An OpenAI-compatible endpoint, or `host`, whose model derives memories beside the built-in rules."""
    llm_model: str | None = None
    """The model to ask there."""
    llm_key: str | None = Field(None, repr=False)
    """Its API key."""
    llm_daily_tokens: int | None = Field(None, ge=0)
    """What a workspace may spend there in 24 hours: 200,000 by default."""
    bank_mission: str | None = Field(None, max_length=2000)
    """Tells that model what is worth remembering."""
    bank_id: str | None = Field(None, min_length=1)
    """A name for the memory, to share it between agents and machines. Unset, each workspace has its own."""
    bank_id_prefix: str | None = Field(None, min_length=1)
    """Put before the memory's name, with a hyphen: `prod` and `ana` give `prod-ana`."""
    identity: Identity = Identity()
    import_: ImportOptions = Field(ImportOptions(), alias="import")
    snapshot_max_chars: int = Field(8000, ge=0, le=100_000)
    """The size of the MEMORY.md in the system prompt: at least 500, or 0 to leave it out."""
    extra_tools: tuple[str, ...] = ()
    """Further operations to offer to the model as tools, such as `graph_get`."""

    auto_retain: bool = True
    """Store each finished turn."""
    retain_roles: tuple[Literal["user", "assistant"], ...] = ("user", "assistant")
    """Whose messages are stored."""
    retain_every_n_turns: int = Field(1, ge=1)
    """Store in batches of this many turns. Compaction, /new and shutdown store what is waiting."""
    retain_overlap_turns: int = Field(0, ge=0)
    """Has no effect: batches join up into one transcript, so each already has the turns before it."""
    exclude_providers: tuple[str, ...] = ()
    """Channels (`slack`) and model providers (`ollama`) whose turns get no automatic recall or capture."""

    auto_recall: bool = True
    """Put the memories that fit a message in front of the model."""
    recall_budget: Literal["low", "mid", "high"] = "mid"
    """How widely recall looks."""
    recall_max_tokens: int = Field(1024, ge=1, le=100_000)
    """The most that one recall adds to the prompt."""
    recall_top_k: int | None = Field(None, ge=1)
    """The most lines in one recall."""
    recall_types: tuple[Literal[Corpus, MemoryType, "world", "experience", "observation"], ...] | None = (
        Field(None, min_length=1)
    )
    """Corpora or memory types to recall from; all by default."""
    recall_context_turns: int = Field(1, ge=1)
    """How many of the user's latest messages make up the query."""
    recall_max_query_chars: int = Field(800, ge=1, le=MAX_QUERY)
    """The length at which the query is cut."""
    recall_timeout_ms: int = Field(5000, ge=1, le=60_000)
    """The longest that a turn waits for memory, MEMORY.md included."""
    recall_injection_position: Literal["user", "append", "prepend"] = "user"
    """Before the user's message, or at the end or start of the system prompt (which defeats its cache)."""
    recall_prompt_preamble: str | None = Field(None, max_length=2000)
    """Replaces the sentence above the recalled lines."""

    recall_cache_ttl_ms: int = Field(1_800_000, ge=0)
    """How old a recall may be to stand in during an outage; 0 for no cache."""
    health_check_interval_ms: int = Field(30_000, ge=0)
    """The longest pause between tries to end an outage; 0 to try only when memory is used."""

    allow_default_corpus_supplement: bool = False
    """Leave the slot to another memory plugin, and add Anchor's shared memories to its searches."""

    log_level: Literal["off", "error", "warning", "info", "debug"] = "info"
    """What the plugin writes to the gateway's log."""
    debug: bool = False
    """The same as `logLevel: "debug"`."""

    @field_validator("snapshot_max_chars")
    @classmethod
    def _holds_something(cls, size: int) -> int:
        if 0 < size < 500:
            raise ValueError("use at least 500, or 0")
        return size

    @field_validator("extra_tools")
    @classmethod
    def _are_tools(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not EXTRA_TOOLS.keys() >= set(names):
            raise ValueError(f"choose from {', '.join(EXTRA_TOOLS)}")
        return names

    @classmethod
    def parse(cls, config: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(config)
        except ValidationError as error:
            raise AnchorError(
                "configuration", f"Correct plugins.entries.anchor.config in openclaw.json. {faults(error)}"
            ) from None

    def scope(self, workspace_dir: Path) -> dict[str, Any]:
        """The `user` and `workspace` of the agent that works in this folder."""
        user, workspace = configured_scope(self.model_dump(by_alias=True), workspace_dir)
        return {"user": user, "workspace": workspace}

    def connect(self, workspace_dir: Path, llm: ChatModel | None = None) -> Memory:
        from anchor.connecting import connect
        from anchor.extraction.model import configured_model
        from anchor.semantic.config import named_embedder

        embeddings = self.embeddings and (
            named_embedder(self.embeddings, self.embeddings_model, self.embeddings_key) or "off"
        )
        if self.server_url and (self.database_url or (self.postgres and self.postgres.names_server())):
            raise AnchorError("configuration", "The options name both a server and a database. Remove one.")
        urls = [self.server_url] if isinstance(self.server_url, str) else self.server_url
        return connect(
            urls or self.database_url,
            postgres=self.postgres,
            **self.scope(workspace_dir),
            embeddings=embeddings,
            llm=llm or configured_model(self.model_dump(by_alias=True)),
            replicas=self.replica_urls,
            timeout_ms=max(self.recall_timeout_ms, 5000),
            recall_cache_ttl_ms=self.recall_cache_ttl_ms,
            health_check_interval_ms=self.health_check_interval_ms,
        )

    def memory_of(self, agent: str, workspaces: Mapping[str, Path], opened: Memory) -> Memory:
        """An agent's memory, on the connections of `opened`. The first of `workspaces` is the default."""
        memory = opened.scoped(**self.scope(workspaces[agent]))
        if not memory.is_remote:
            return memory
        key = own_key(agent, self.api_keys or {})
        # Agents that share a key must not come to share its workspace.
        is_named = self.bank_id or not (key or workspaces[agent] == next(iter(workspaces.values())))
        key = key or self.api_key or os.environ.get("ANCHOR_API_KEY")
        return memory.with_key(key, memory.workspace if is_named else None)
