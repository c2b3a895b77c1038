"""The host's own model as the extraction model. Only the plugin can call it, so it comes asking for work."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, Queue

from anchor.errors import AnchorError
from anchor.extraction.model import LONGEST_ANSWER, ChatModel
from anchor.json_data import Json

_ANSWER_SECONDS = 120
_POLL_SECONDS = 2  # the child cannot exit while a poll waits


@dataclass(frozen=True)
class HostModel(ChatModel):
    _waiting: Queue[tuple[Json, Future[Json]]] = field(default_factory=Queue)
    _taken: list[Future[Json]] = field(default_factory=list)

    def complete(self, instructions: str, question: str) -> tuple[str, int | None]:
        request = {
            "systemPrompt": instructions,
            "messages": [{"role": "user", "content": question}],
            "maxTokens": LONGEST_ANSWER,
            "purpose": "anchor.extraction",
        }
        answered: Future[Json] = Future()
        self._waiting.put((request, answered))
        with suppress(TimeoutError):
            if "text" in (answer := answered.result(_ANSWER_SECONDS)):
                return answer["text"], answer.get("tokens")
        answered.cancel()
        raise AnchorError("unavailable", "The host's model did not answer. See the gateway's log.")

    def exchange(self, answer: Json | None) -> Json | None:
        """Takes the answer to the last request, and gives the next one for the host's `llm.complete`."""
        if self._taken:
            self._taken.pop().set_result(answer or {})
        with suppress(Empty):
            request, answered = self._waiting.get(timeout=_POLL_SECONDS)
            if answered.set_running_or_notify_cancel():
                self._taken.append(answered)
                return request
        return None
