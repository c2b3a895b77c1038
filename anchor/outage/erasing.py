"""What a purge leaves of a write that still waits. The database has the last word when the write arrives."""

import re
from collections.abc import Iterable

from anchor.json_data import Json
from anchor.outage.call import Call

_ERASED = "(purged)"


class Erasing:
    def __init__(self, purge: Call, texts: Iterable[str]) -> None:
        """`texts` are what the purge's lookup is known to stand for."""
        self.purge, self._texts = purge, {_words(text) for text in texts} - {_words("")}

    def left_of(self, write: Call, is_ahead: bool) -> Json | None:
        """A named write ahead of a queued purge still goes, without its text, and gets its tombstone."""
        arguments = write.arguments
        if write.name == "memory_forget" or not (
            self.purge.is_owner or self.purge.audience == write.audience
        ):
            return arguments
        if write.name != "retain":
            if self._names(arguments, write.caller.sender):
                kept = {name: arguments[name] for name in ("canonical_key", "date") if name in arguments}
                return kept | {"content": _ERASED} if is_ahead else None
            is_memory, text = write.name == "memory_store", arguments["content"]
            return None if (_words(text) in self._texts if is_memory else self._is_in(text)) else arguments
        messages = []
        for message in arguments["messages"]:
            sender = message["caller"].get("sender") if "caller" in message else write.caller.sender
            if self._names(arguments, sender):
                messages += [message | {"text": _ERASED, "speaker": None}] if is_ahead else []
            elif not self._is_in(message["text"]):
                messages.append(message)
        return arguments | {"messages": messages} if messages or not arguments["messages"] else None

    def _names(self, arguments: Json, sender: str | None) -> bool:
        purge, session = self.purge.arguments, arguments.get("session")
        lookup = purge.get("lookup", "")
        return bool(
            purge.get("everything")
            or purge.get("sender", "") == sender
            or purge.get("session", "") in (session, arguments.get("session_key"))
            or lookup
            in (arguments.get("canonical_key"), f"sessions/{arguments.get('agent', 'main')}/{session}.jsonl")
        )

    def _is_in(self, text: str) -> bool:
        words = _words(text)
        return any(purged in words for purged in self._texts)


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
