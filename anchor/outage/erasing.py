"""What a purge leaves of a write that still waits. The database has the last word when the write arrives."""

import re
import secrets
from collections.abc import Iterable
from string import ascii_lowercase

from anchor.json_data import Json
from anchor.outage.call import Call


class Erasing:
    def __init__(self, purge: Call, texts: Iterable[str]) -> None:
        """`texts` are what the purge's lookup is known to stand for."""
        self.purge, self._texts = purge, {_clauses(text) for text in texts} - {_clauses("")}

    def left_of(self, write: Call, is_ahead: bool, is_refused: bool) -> Json | None:
        """A named write ahead of a queued purge still goes, without its text, and gets its tombstone."""
        arguments, is_own = write.arguments, self.purge.audience == write.audience
        if write.name == "memory_forget" or not (self.purge.is_owner or is_own):
            return arguments
        if write.name != "retain":
            if self._names(arguments, write.caller.sender, is_own):
                kept = {name: arguments[name] for name in ("canonical_key", "date") if name in arguments}
                return kept | {"content": _stand_in()} if is_ahead else None
            text = arguments["content"]
            says_more = write.name == "memory_store" and _clauses(text) not in self._texts
            return None if self._is_in(text, is_own and not says_more, is_refused) else arguments
        messages = []
        for message in arguments["messages"]:
            sender = message["caller"].get("sender") if "caller" in message else write.caller.sender
            if self._names(arguments, sender, is_own):
                messages += [message | {"text": _stand_in(), "speaker": None}] if is_ahead else []
            elif not self._is_in(message["text"], is_own and "caller" not in message, is_refused):
                messages.append(message)
        return arguments | {"messages": messages} if messages or not arguments["messages"] else None

    def _names(self, arguments: Json, sender: str | None, is_own: bool) -> bool:
        purge, session = self.purge.arguments, arguments.get("session")
        lookup = purge.get("lookup", "")
        return bool(
            purge.get("everything")
            or purge.get("sender", "") == sender
            or purge.get("session", "") in (session, arguments.get("session_key"))
            or lookup == f"sessions/{arguments.get('agent', 'main')}/{session}.jsonl"
            or (is_own and lookup == arguments.get("canonical_key"))  # Each audience has its own keys.
        )

    def _is_in(self, text: str, is_own: bool, is_refused: bool) -> bool:
        """Another's words, or a longer clause, may be another fact. A refused write has no later judge."""
        clauses = _clauses(text)
        if is_refused:
            words = clauses.replace("|", " ")
            return any(purged.replace("|", " ") in words for purged in self._texts)
        return is_own and any(purged in clauses for purged in self._texts)


def _stand_in() -> str:
    """A word that nobody has said, since the purge will also take whatever repeats it."""
    return "".join(secrets.choice(ascii_lowercase) for _ in range(20))


def _clauses(text: str) -> str:
    parts = (" ".join(re.findall(r"\w+", part)) for part in re.split(r"[.,;:!?\n。、]", text.casefold()))
    return "|".join(["", *filter(None, parts), ""])
