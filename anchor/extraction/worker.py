"""Works off a workspace's extraction queues. What an extractor may do is decided in SQL."""

import threading
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from anchor.background import Background
from anchor.errors import AnchorError
from anchor.extraction.model import ChatModel
from anchor.extraction.prompt import Job

if TYPE_CHECKING:
    from anchor.workspace import Workspace

_BATCH = 250  # writers wait while a batch is applied


class Extraction:
    def __init__(self, model: ChatModel | None = None) -> None:
        self._model = model
        self._slow = Background()  # a model's answer must not hold up other chores
        self._asking = threading.Lock()
        self._problems: dict[tuple[str, str], str | None] = {}
        self._closed = False

    def schedule(self, workspace: Workspace) -> None:
        key = self, workspace.user, workspace.name
        workspace.background.schedule(key, lambda: self._apply_rules(workspace))
        if self._model:
            self._slow.schedule(key, lambda: self._ask_model(workspace))

    def finish(self, workspace: Workspace) -> None:
        """Work the queues off here. If the model fails or reaches its cap, its messages wait on."""
        while self._apply_rules(workspace) or self._ask_model(workspace):
            pass

    def warnings(self, workspace: Workspace) -> list[str]:
        problem = self._problems.get((workspace.user, workspace.name))
        return [f"Messages wait for the extraction model. {problem}"] if problem else []

    def close(self) -> None:
        """Does not wait for an answer under way: its lease runs out."""
        self._closed = True

    def _apply_rules(self, workspace: Workspace) -> bool:
        batch = workspace.fetch("derive", {"most": _BATCH})
        if batch["changed"] and workspace.semantic:
            workspace.semantic.schedule(workspace)
        return bool(batch["messages"] == _BATCH)

    def _ask_model(self, workspace: Workspace) -> bool:
        if not self._model or self._closed:
            return False
        with self._asking:
            # The rules go first, so that the outcome does not depend on which extractor is quicker.
            while self._apply_rules(workspace):
                pass
            claim = workspace.fetch("claim_messages", {"daily_tokens": self._model.daily_tokens})
            problem = "Its tokens for today are spent: raise llmDailyTokens." if claim["capped"] else None
            if claim["document"]:
                problem = self._answer(workspace, self._model, claim)
            self._problems[workspace.user, workspace.name] = problem
            return bool(claim["document"]) and not problem

    def _answer(self, workspace: Workspace, model: ChatModel, claim: dict[str, Any]) -> str | None:
        """Returns what went wrong, if anything did."""
        job, problem = Job(claim["messages"], claim["keys"], model.mission), None
        reply, tokens, through = '{"memories": []}', 0, claim["through"]
        try:
            if job.messages:
                prompt = job.instructions(), job.question()
                reply, counted = model.complete(*prompt)
                tokens = counted or len("".join([*prompt, reply])) // 3
        except AnchorError as error:
            problem, through = str(error), None
        proposals, malformed = job.read(reply)
        answer = {
            "proposals": to_json(proposals).decode(),
            "document": claim["document"],
            "through": through,
            "tokens": tokens,
            "failures": to_json({"malformed": malformed} if malformed else {}).decode(),
        }
        if not self._closed and workspace.fetch("propose", answer)["changed"] and workspace.semantic:
            workspace.semantic.schedule(workspace)
        return problem
