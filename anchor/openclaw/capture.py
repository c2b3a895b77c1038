"""Storing pages of the host's live transcripts, each with the cursor at which to go on."""

import json

from anchor.memory import Memory
from anchor.openclaw.callers import Json
from anchor.openclaw.options import Options
from anchor.openclaw.owners import Owners
from anchor.readers import transcript

_BATCH_MESSAGES = 75  # within retain's limits even if each is of the greatest length


class Capture:
    """One agent's. A bookmark is the host's cursor plus the turn in progress, since a page can end in one."""

    def __init__(self, memory: Memory, agent: str, options: Options) -> None:
        self._memory, self._agent, self._options = memory, agent, options
        self._bookmarks: dict[str, str] | None = None

    def cursor(self, session: str) -> str | None:
        return self._bookmark(session).get("cursor")

    def store(self, session: str, key: str | None, entries: list[Json], cursor: str, owners: Owners) -> int:
        turn = self._bookmark(session).get("turn", {})
        exclude = self._options.exclude_providers
        said = transcript.messages(entries, session_key=key, owners=owners, exclude=exclude, turn=turn)
        wanted = [message for message in said if message["role"] in self._options.retain_roles]
        bookmark = json.dumps({"cursor": cursor, "turn": turn})
        where = {"session": session, "agent": self._agent, "sessionKey": key}
        *earlier, last = [
            wanted[i : i + _BATCH_MESSAGES] for i in range(0, len(wanted), _BATCH_MESSAGES)
        ] or [[]]
        # Only the last batch moves the cursor, so a failure before it leaves the page to be read again.
        calls = [*({"messages": batch} for batch in earlier), {"messages": last, "cursor": bookmark}]
        stored = sum(int(self._memory.call("retain", where | call)["stored"]) for call in calls)
        self._known()[session] = bookmark
        return stored

    def _bookmark(self, session: str) -> Json:
        bookmark = self._known().get(session) or ""
        # Any client of `retain` can leave a cursor of its own.
        return dict(json.loads(bookmark)) if bookmark.startswith('{"cursor"') else {}

    def _known(self) -> dict[str, str]:
        if self._bookmarks is None:
            rows = self._memory.call("capture_cursors", {"agent": self._agent})["cursors"]
            self._bookmarks = {row["session"]: row["cursor"] for row in rows}
        return self._bookmarks
