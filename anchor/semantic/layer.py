"""The semantic layer as a workspace uses it. Nothing that goes wrong here fails a call."""

import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from anchor.errors import AnchorError
from anchor.masking import mask
from anchor.semantic.embedder import Embedder
from anchor.semantic.model import Model

if TYPE_CHECKING:
    from anchor.workspace import Workspace

_BATCH = 32
_LONGEST_TEXT = 1000
_FACTS_SECONDS = 60


@dataclass
class _Facts:
    """What `anchor.vector_status` said of a workspace, and when."""

    pgvector: bool
    waiting: int
    speakers: list[str]
    at: float
    problem: str | None = None


class Semantic:
    def __init__(self, embedder: Embedder) -> None:
        self._model, self._name = Model(embedder), embedder.name
        self._known: dict[tuple[str, str], _Facts] = {}
        self._upkeep = threading.Lock()

    def embedding(self, workspace: Workspace, query: str) -> str | None:
        """The `embedding` argument of a search, or None to go by words alone."""
        facts = self._facts(workspace)
        if not facts.pgvector:
            return None
        if facts.waiting:
            self.schedule(workspace)
        query = mask(query)[0]
        if len(query) > _LONGEST_TEXT:  # A long prompt has its question at one end or the other.
            query = f"{query[: _LONGEST_TEXT // 2]} {query[-_LONGEST_TEXT // 2 :]}"
        vector = self._model.embed_query(_without(facts.speakers, query))
        if not vector:
            return None
        return to_json({"model": self._name, "dimensions": self._model.dimensions, "vector": vector}).decode()

    def schedule(self, workspace: Workspace) -> None:
        """Have the workspace's queue worked off in the background."""
        workspace.background.schedule((self, workspace.user, workspace.name), lambda: self._chore(workspace))

    def finish(self, workspace: Workspace) -> None:
        """Work the queue off here, with what others have claimed. A failure leaves the rest waiting."""
        facts = self._facts(workspace, fresh=True)
        if not facts.pgvector:
            return
        try:
            while self._embed_batch(workspace) or self._embed_batch(workspace, take_over=True):
                pass
            facts.waiting = 0
            self._keep_indexes(workspace)
        except AnchorError as error:
            facts.problem = str(error)

    def add_status(self, workspace: Workspace, status: dict[str, Any]) -> dict[str, Any]:
        semantic = self._status(workspace)
        failing = semantic["state"] == "failing"
        warnings = [f"Search goes by words alone. {semantic['detail']}"] if failing else []
        return status | {"semantic": semantic, "warnings": status["warnings"] + warnings}

    def close(self) -> None:
        self._model.close()

    def _status(self, workspace: Workspace) -> dict[str, str]:
        """Tries the model, unless that would mean a download."""
        facts, status = self._facts(workspace, fresh=True), {"model": self._name}
        if not facts.pgvector:
            return {
                "state": "off",
                "detail": "It needs pgvector 0.8. Have an administrator run `create extension vector`.",
            }
        if at_hand := self._model.embedder.is_at_hand():
            self._model.try_out()
            facts = self._facts(workspace, fresh=True)  # The dimensions may only now be known.
        if problem := self._model.problem or facts.problem:
            return status | {"state": "failing", "detail": problem}
        if not at_hand:
            return status | {"state": "off", "detail": "The model is not downloaded yet. Run `anchor sync`."}
        return status | {"state": "indexing" if facts.waiting else "ready"}

    def _facts(self, workspace: Workspace, *, fresh: bool = False) -> _Facts:
        key = workspace.user, workspace.name
        facts = self._known.get(key)
        if fresh or not facts or time.monotonic() - facts.at > _FACTS_SECONDS:
            found = workspace.fetch(
                "vector_status", {"model": self._name, "dimensions": self._model.dimensions}
            )
            problem = facts.problem if facts and found["waiting"] else None
            facts = self._known[key] = _Facts(**found, at=time.monotonic(), problem=problem)
        return facts

    def _chore(self, workspace: Workspace) -> bool:
        facts = self._facts(workspace)
        if not facts.pgvector or self._model.is_resting():
            return False
        if not (starting := self._model.start()).done():  # A download must not hold up the other chores.
            starting.add_done_callback(lambda _: self.schedule(workspace))
            return False
        try:
            if self._embed_batch(workspace):
                return True
        except AnchorError as error:
            facts.problem = str(error)
            return False
        facts.waiting, facts.problem = 0, None
        if not self._upkeep.locked():
            threading.Thread(target=self._try_keeping_indexes, args=[workspace], daemon=True).start()
        return False

    def _embed_batch(self, workspace: Workspace, take_over: bool = False) -> bool:
        """Returns whether there was any work."""
        claim = {"model": self._name, "dimensions": self._model.await_start(), "take_over": take_over}
        passages = workspace.fetch("claim_passages", claim, rows="passages")["passages"]
        for start in range(0, len(passages), _BATCH):
            batch = passages[start : start + _BATCH]
            texts = [passage.pop("text")[:_LONGEST_TEXT] for passage in batch]
            for passage, vector in zip(batch, self._model.embed(texts), strict=True):
                passage["vector"] = vector
        if passages:
            workspace.fetch("store_vectors", {"vectors": to_json(passages).decode()})
        return bool(passages)

    def _keep_indexes(self, workspace: Workspace) -> None:
        with self._upkeep:
            while statement := workspace.fetch("vector_upkeep", {})["statement"]:
                workspace.database.fetch_value(statement)

    def _try_keeping_indexes(self, workspace: Workspace) -> None:
        """On a thread of its own, because a build can take minutes. The server finishes it if we exit."""
        with suppress(AnchorError):
            self._keep_indexes(workspace)


def _without(names: list[str], query: str) -> str:
    """A message seldom names its own speaker, so the name draws the query towards those who greet them."""
    if not (named := [name for name in names if name in query]):
        return query
    rest = re.sub(rf"\b(?:{'|'.join(map(re.escape, named))})\b(?:['’]s)?", "", query)
    return rest if any(map(str.isalpha, rest)) else query
