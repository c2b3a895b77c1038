"""Storing one agent's messages, with a bookmark at which to go on in each session.

A bookmark is the host's cursor and the turn in progress there: a reply can come a page after its prompt,
and must get the same audience.
"""

import json

from anchor.importing import batches
from anchor.json_data import Json
from anchor.memory import Memory


class Capture:
    def __init__(self, memory: Memory, agent: str) -> None:
        self._memory, self._agent = memory.live(), agent  # The transcript is its spool.
        self._bookmarks: dict[str, str] | None = None

    def bookmark(self, session: str) -> Json:
        saved = self._saved().get(session) or ""
        # Any client of `retain` can leave a cursor of its own.
        return dict(json.loads(saved)) if saved.startswith('{"cursor"') else {"turn": {}}

    def store(self, session: str, bookmark: Json, messages: list[Json], key: str | None = None) -> int:
        where = {"session": session, "agent": self._agent, "sessionKey": key}
        calls: list[Json] = [{"messages": batch} for batch in list(batches(messages, "text")) or [[]]]
        # Only the last batch moves the bookmark, so a failure before it leaves the page to be read again.
        calls[-1]["cursor"] = saved = json.dumps(bookmark)
        stored = sum(int(self._memory.call("retain", where | call)["stored"]) for call in calls)
        self._saved()[session] = saved
        return stored

    def _saved(self) -> dict[str, str]:
        if self._bookmarks is None:
            rows = self._memory.call("capture_cursors", {"agent": self._agent})["cursors"]
            self._bookmarks = {row["session"]: row["cursor"] for row in rows}
        return self._bookmarks
