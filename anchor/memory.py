"""The Python API."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from anchor.database import Database
from anchor.errors import AnchorError
from anchor.operations import (
    capture,
    find_operation,
    forgetting,
    graph,
    insights,
    lanes,
    memories,
    recall,
    revisions,
    wiki,
)
from anchor.operations.base import MemoryType, Operation, Output
from anchor.operations.search import SEARCH, Hit
from anchor.operations.workspace import STATUS, SYNC, Status
from anchor.workspace import RemoteWorkspace, Scope, Workspace, scope_headers

CallerLike = Mapping[str, Any] | None


class Memory:
    """One (user, workspace). Thread-safe. Every refusal is an `AnchorError`.

    In an outage a write returns with `queued` set and its other fields None, and a read may be `cached`.
    """

    def __init__(self, scope: Scope, caller: CallerLike = None) -> None:
        self._scope, self._caller = scope, caller

    @property
    def user(self) -> str:
        return self._scope.user

    @property
    def workspace(self) -> str:
        return self._scope.name

    @property
    def is_remote(self) -> bool:
        return isinstance(self._scope, RemoteWorkspace)

    @property
    def database(self) -> Database:
        if not isinstance(self._scope, Workspace):
            raise AnchorError(
                "configuration",
                f"This needs the database itself, and memory is at {self.describe()}. "
                "Run it on the server, or set ANCHOR_DATABASE_URL.",
            )
        return self._scope.database

    @property
    def caller(self) -> dict[str, Any]:
        """Who is asking, in the wire form."""
        return {
            "timeZone": self._scope.zone.key,
            **({"owner": True} if self._caller is None else self._caller),
        }

    def describe(self) -> str:
        """Which database or servers these are. Never holds a secret."""
        return self._scope.describe()

    def scoped(self, *, user: str | None = None, workspace: str | None = None) -> Memory:
        """Another scope on the same connections. Closing either closes both."""
        here = self._scope
        if isinstance(here, RemoteWorkspace):
            here = replace(here, headers={**here.headers, **scope_headers(user, workspace)})
        user, name = here.user if user is None else user, here.name if workspace is None else workspace
        return Memory(replace(here, user=user, name=name), self._caller)

    def with_key(self, key: str | None, workspace: str | None = None) -> Memory:
        """The same servers with another key, in that key's first workspace unless one is named."""
        if not isinstance(self._scope, RemoteWorkspace):
            raise AnchorError("configuration", "A key is for a server. Connect to one's URL.")
        return Memory(replace(self._scope, key=key, headers=scope_headers(None, workspace)), self._caller)

    def by_words(self) -> Memory:
        """The same memory without the embedding model, which takes a moment to load."""
        here = self._scope
        return Memory(replace(here, semantic=None), self._caller) if isinstance(here, Workspace) else self

    def live(self) -> Memory:
        """The same memory, where a call fails in an outage. For a writer that has its own durable copy."""
        return Memory(replace(self._scope, live=True), self._caller)

    def spool(self, action: Literal["retry", "discard"] | None = None) -> tuple[dict[str, int], list[str]]:
        """The counts and warnings of this machine's spool, after acting on the writes stuck in it."""
        guard, queue = self._scope.guard, self._scope.queue
        if action:
            (guard.spool.retry if action == "retry" else guard.spool.discard)(queue)
        return guard.report(queue)

    def clear_cache(self) -> None:
        """Drop the answers kept for an outage, after a change that did not go through `call`."""
        self._scope.guard.copies.clear()

    def as_caller(self, caller: CallerLike) -> Memory:
        """The same memory as someone else sees it, such as `{"sender": "telegram:222"}`."""
        return Memory(self._scope, caller)

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        caller: CallerLike = None,
        request_id: str | None = None,
    ) -> dict[str, Any]:
        """Any operation in its wire form: JSON in, JSON out. No caller means the owner in private.

        A write that is repeated with the same `request_id` is carried out once.
        """
        caller, values = self._caller if caller is None else caller, {} if arguments is None else arguments
        return self._scope.run(find_operation(name), values, caller, request_id).wire()

    def store(
        self,
        content: str,
        *,
        canonical_key: str | None = None,
        type: MemoryType | None = None,
        tags: Sequence[str] | None = None,
        importance: int | None = None,
        expires_at: datetime.datetime | None = None,
        shared: bool | None = None,
    ) -> memories.StoreOutput:
        """Remember a text. A `canonical_key` that is in use gets a new version."""
        return self._run(memories.STORE, locals())

    def search(
        self,
        query: str,
        *,
        corpus: str | None = None,
        max_results: int | None = None,
        min_score: float | None = None,
        since: datetime.datetime | None = None,
        until: datetime.datetime | None = None,
        type: MemoryType | None = None,
        tag: str | None = None,
        speaker: str | None = None,
        session: str | None = None,
        include_history: bool | None = None,
        as_of: datetime.datetime | None = None,
        explain: bool | None = None,
    ) -> list[Hit]:
        """The best hits first. `corpus` is memory (with daily notes), sessions, daily, wiki or all."""
        return self._run(SEARCH, locals()).results

    def get(
        self, lookup: str, *, from_line: int | None = None, line_count: int | None = None
    ) -> memories.Excerpt:
        """Read an excerpt, given a path, citation, id or canonical key."""
        return self._run(memories.GET, locals())

    def recall(self, query: str | None = None, *, max_results: int | None = None) -> list[Hit]:
        """Search the memories or, with no query, list the most important."""
        return self._run(recall.RECALL, locals()).results

    def history(self, lookup: str) -> list[memories.ListedMemory]:
        """Every version of a memory, newest first."""
        return self._run(memories.HISTORY, locals()).versions

    def evidence(self, lookup: str) -> list[revisions.Quote]:
        """The quotes behind every version of a memory, oldest first."""
        return self._run(revisions.EVIDENCE, locals()).evidence

    def edit(
        self,
        lookup: str,
        *,
        content: str | None = None,
        type: MemoryType | None = None,
        tags: Sequence[str] | None = None,
        importance: int | None = None,
        pinned: bool | None = None,
        shared: bool | None = None,
        expires_at: datetime.datetime | None = None,
        permanent: bool | None = None,
    ) -> revisions.Edited:
        """Correct, pin, share or end a memory. A new `content` is a new version."""
        return self._run(revisions.EDIT, locals())

    def rebuild(self) -> revisions.Rebuilt:
        """Derive the memories again from the transcripts. Edits, pins and forgettings stay."""
        return self._run(revisions.REBUILD, {})

    def list_lanes(self, lane: lanes.Lane | None = None) -> list[lanes.LaneMemory]:
        """The memories of one lane, or of all."""
        return self._run(lanes.LIST, locals()).memories

    def set_lane(self, lookup: str, lane: lanes.Destination) -> None:
        """Move a memory to the core or the working lane, or out of both."""
        self._run(lanes.SET, locals())

    def arc(self, session: str | None = None) -> list[lanes.ArcMemory]:
        """What a session decided and left open. By default, the last one."""
        return self._run(lanes.ARC, locals()).memories

    def get_graph(
        self, entity: str | None = None, *, hops: int | None = None, limit: int | None = None
    ) -> graph.Graph:
        """Entities and their edges, all of them or those around one."""
        return self._run(graph.GET, locals())

    def link(self, subject: str, relation: str, object: str) -> graph.Linked:
        """Add an edge, as a memory. The subject may be "me", and the relation "alias"."""
        return self._run(graph.LINK, locals())

    def list_insights(
        self, kind: insights.Kind | None = None, *, limit: int | None = None
    ) -> list[insights.Insight]:
        """Dates coming up, contradictions, stale tasks and duplicates."""
        return self._run(insights.LIST, locals()).insights

    def accept(self, id: str) -> None:
        """Do what an insight suggests."""
        self._run(insights.ACCEPT, locals())

    def dismiss(self, id: str) -> None:
        """Put an insight away for good."""
        self._run(insights.DISMISS, locals())

    def write_article(
        self,
        topic: str,
        title: str,
        content: str,
        *,
        slug: str | None = None,
        tags: Sequence[str] | None = None,
        draft: bool | None = None,
        shared: bool | None = None,
    ) -> wiki.Written:
        """Write or revise `wiki/<topic>/<slug>.md`. From anyone but the owner in private, it is a draft."""
        return self._run(wiki.WRITE, locals())

    def publish(self, lookup: str, *, version: int | None = None, shared: bool | None = None) -> wiki.Written:
        """Make a draft the article at its path. With `version`, only if the draft is still that one."""
        return self._run(wiki.PUBLISH, locals())

    def list_articles(
        self,
        topic: str | None = None,
        *,
        tag: str | None = None,
        drafts: bool | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[wiki.Article]:
        """A page of articles or drafts. `after` is the last id of the page before."""
        return self._run(wiki.LIST, locals()).articles

    def set_topic(
        self,
        topic: str,
        *,
        title: str | None = None,
        description: str | None = None,
        shared: bool | None = None,
    ) -> str:
        """Create or describe a topic. Returns its name as paths spell it."""
        return self._run(wiki.TOPIC, locals()).topic

    def list_topics(self) -> list[wiki.Topic]:
        """The wiki's tree, with the number of articles."""
        return self._run(wiki.TOPICS, {}).topics

    def forget(
        self,
        lookup: str | None = None,
        *,
        query: str | None = None,
        purge: bool | None = None,
        session: str | None = None,
        sender: str | None = None,
        everything: bool | None = None,
    ) -> forgetting.Forgotten:
        """Forget one thing, a session, a sender or everything. A `query` only lists candidates."""
        return self._run(forgetting.FORGET, locals())

    def restore(self, lookup: str) -> int:
        """Undo a forgetting. Returns how many entries came back."""
        return self._run(forgetting.RESTORE, locals()).restored

    def retain(self, session: str, messages: Sequence[Mapping[str, Any]]) -> capture.Taken:
        """Store messages, each once: `id`, `role`, `text`, and optionally `speaker` and `at`."""
        return self._run(capture.RETAIN, locals())

    def log(self, content: str, *, date: datetime.date | None = None) -> capture.Logged:
        """Append to a day's note."""
        return self._run(capture.LOG, locals())

    def recall_context(self, session: str, prompt: str, *, max_tokens: int | None = None) -> str:
        """The block to put before a prompt; empty when nothing is relevant."""
        return self._run(recall.CONTEXT, locals()).text

    def status(self) -> Status:
        """Counts, the last capture and injection, skips, queues and warnings."""
        return self._run(STATUS, {})

    def sync(self) -> None:
        """Return when queued writes are delivered and background work is done."""
        self._run(SYNC, {})

    def close(self) -> None:
        """Queued writes stay in the spool, for the next process that opens this workspace."""
        self._scope.guard.close()
        self._scope.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run[Out: Output](self, operation: Operation[Out], arguments: dict[str, Any]) -> Out:
        return self._scope.run(operation, arguments | {"self": None}, self._caller)
