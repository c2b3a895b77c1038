"""Smart Memory's routes and bodies, mapped onto operations."""

import hashlib
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import ConfigDict, Field

from anchor.errors import AnchorError
from anchor.json_data import Json
from anchor.operations.base import MAX_BATCH, Input, Reading, parse

_SELECTED = 10
_TYPES = {
    "episode": "episodic",
    "task": "task_state",
    "decision": "belief",
    "fact": "semantic",
    **{same: same for same in ("goal", "preference", "identity")},
}


@dataclass(frozen=True)
class Asked:
    call: Callable[[str, Json], Json]
    path: Mapping[str, str]
    query: Mapping[str, str]
    body: Json
    request_id: str | None


class _Body(Input):
    model_config = ConfigDict(alias_generator=None, extra="ignore")

    user_message: str = Field(min_length=1)


class Interaction(_Body):
    assistant_message: str = ""
    source_session_id: str = "ingest"
    timestamp: datetime | None = None


class Question(_Body):
    include_history: bool = False
    entity_scope: tuple[str, ...] = ()


def ingest(asked: Asked) -> Json:
    said = parse(Interaction, asked.body, Reading(UTC), "ingest")
    turn = hashlib.sha256((asked.request_id or uuid.uuid4().hex).encode()).hexdigest()[:24]
    messages = [
        {"id": f"{turn}-{role}", "role": role, "text": text, "at": said.timestamp}
        for role, text in (("user", said.user_message), ("assistant", said.assistant_message))
        if text
    ]
    taken = asked.call("retain", {"session": said.source_session_id, "messages": messages})
    asked.call("sync", {})
    quotes = asked.call("memory_evidence", {"lookup": messages[0]["id"]})["evidence"]
    ids = list(dict.fromkeys(quote["memoryId"] for quote in quotes))
    last = _memory(_chain(asked, ids[-1])[0]) if ids else {}
    stored = bool(taken["stored"] or "duplicate" in taken["skippedBy"])
    return {
        "stored": stored,
        "reason": "derived" if ids else "kept_in_transcript" if stored else ", ".join(taken["skippedBy"]),
        "triggers": [],
        "importance": last.get("importance_score", 0.0),
        "memory_id": last.get("id"),
        "memory_type": last.get("memory_type"),
        "llm_used": any(quote["extractor"] == "model" for quote in quotes),
        "action": quotes[-1]["action"].upper() if quotes else "NOOP",
        "target_memory_ids": [quote["memoryId"] for quote in quotes if quote["action"] != "add"],
        "memory_ids": ids,
        "session_id": said.source_session_id,
        "transcript_message_ids": [message["id"] for message in messages if stored],
    }


def retrieve(asked: Asked) -> Json:
    """Smart Memory keeps whole messages as memories, so a message that is found is given as an episode."""
    question = parse(Question, asked.body, Reading(UTC), "retrieve")
    names = [name.casefold() for name in question.entity_scope]
    search = {"query": question.user_message, "corpus": "all", "includeHistory": question.include_history}
    hits = asked.call("memory_search", search | {"maxResults": 100 if names else _SELECTED})["results"]
    hits = [hit for hit in hits if not names or any(name in hit["snippet"].casefold() for name in names)]
    selected = []
    for hit in hits[:_SELECTED]:
        versions = _chain(asked, hit["id"]) if hit["corpus"] in ("memory", "history") else []
        episode = hit | {"content": hit["snippet"], "type": "episode", "status": "active"}
        memory = _memory(next((version for version in versions if version["id"] == hit["id"]), episode))
        selected.append({"memory": memory, "score": hit["score"], "vector_score": hit["score"]})
    return {
        "user_message": question.user_message,
        "entities": question.entity_scope,
        "candidates": [found | {"lane_boost": 0.0} for found in selected],
        "selected": selected,
        "degraded": False,
        "error": None,
    }


def memories(asked: Asked) -> list[Json]:
    wanted = asked.query.get("type", "").strip().lower()
    if wanted and wanted not in _TYPES.values():
        raise AnchorError("invalid_input", f"type is one of: {', '.join(_TYPES.values())}.")
    return [memory for memory in map(_memory, _listed(asked)) if wanted in ("", memory["memory_type"])]


def memory(asked: Asked) -> Json:
    return _one([row for row in _chain(asked, asked.path["id"]) if row["id"] == asked.path["id"]])


def active(asked: Asked) -> Json:
    return _one([row for row in _chain(asked, asked.path["id"]) if row["status"] == "active"])


def evidence(asked: Asked) -> list[Json]:
    return [_evidence(quote) for quote in _quotes(asked)]


def chain(asked: Asked) -> list[Json]:
    quotes = _quotes(asked)
    return [
        {"memory": _memory(row), "evidence": [_evidence(q) for q in quotes if q["versionId"] == row["id"]]}
        for row in reversed(_chain(asked, asked.path["id"]))
    ]


def transcript(asked: Asked) -> list[Json]:
    session, messages = asked.path["session"], []
    window: Json = {"session": session, "start": asked.query.get("start"), "end": asked.query.get("end")}
    while page := asked.call("session_messages", window)["messages"]:
        messages += [_message(said, session, said["text"]) for said in page]
        window["start"] = page[-1]["position"] + 1
    return messages


def rebuild(asked: Asked) -> Json:
    started_at, started = datetime.now(UTC), time.monotonic()
    counts = asked.call("rebuild", {})
    return {
        "scope": "all",
        "session_id": None,
        "rebuilt_messages": counts["messages"],
        "rebuilt_memories": counts["memories"],
        "cleared_memories": counts["removed"],
        "started_at": started_at,
        "finished_at": datetime.now(UTC),
        "duration_ms": round((time.monotonic() - started) * 1000),
    }


def lane(asked: Asked) -> list[Json]:
    rows = asked.call("lane_list", {"lane": asked.path["lane"]})["memories"]
    return [_memory(row | {"status": "active"}) for row in rows]


def add_to_lane(asked: Asked) -> Json:
    moved = asked.call("lane_set", {"lookup": asked.path["id"], "lane": asked.path["lane"]})
    return {"ok": True, "lane": moved["lane"], "memory_id": moved["id"]}


def remove_from_lane(asked: Asked) -> Json:
    if any(memory["id"] == asked.path["id"] for memory in lane(asked)):
        asked.call("lane_set", {"lookup": asked.path["id"], "lane": "none"})
    return {"ok": True, "lane": asked.path["lane"], "memory_id": asked.path["id"]}


def pending_insights(asked: Asked) -> Json:
    """Ours follow from rules and last until they are settled, so they have full confidence and no expiry."""
    insights = [
        {
            "id": insight["id"],
            "content": insight["text"],
            "confidence": 1.0,
            "source_memory_ids": [source["id"] for source in insight["sources"]],
            "generated_at": insight["at"],
            "expires_at": None,
        }
        for insight in asked.call("insight_list", {})["insights"]
    ]
    return {"count": len(insights), "insights": insights}


ROUTES: dict[tuple[str, str], Callable[[Asked], Any]] = {
    ("POST", "/ingest"): ingest,
    ("POST", "/retrieve"): retrieve,
    ("GET", "/memories"): memories,
    ("GET", "/memory/{id}"): memory,
    ("GET", "/memory/{id}/active"): active,
    ("GET", "/memory/{id}/evidence"): evidence,
    ("GET", "/memory/{id}/history"): chain,
    ("GET", "/memory/{id}/chain"): chain,
    ("GET", "/transcripts/{session:path}"): transcript,
    ("GET", "/lanes/{lane}"): lane,
    ("POST", "/lanes/{lane}/{id}"): add_to_lane,
    ("DELETE", "/lanes/{lane}/{id}"): remove_from_lane,
    ("GET", "/insights/pending"): pending_insights,
    ("POST", "/rebuild"): rebuild,
}
BODIES: dict[str, type[Input]] = {"/ingest": Interaction, "/retrieve": Question}


def _listed(asked: Asked) -> Iterator[Json]:
    after = None
    while page := asked.call("memory_list", {"after": after, "limit": MAX_BATCH})["memories"]:
        yield from page
        after = page[-1]["id"]


def _chain(asked: Asked, lookup: str) -> list[Json]:
    return list(asked.call("memory_history", {"lookup": lookup})["versions"])


def _quotes(asked: Asked) -> list[Json]:
    return list(asked.call("memory_evidence", {"lookup": asked.path["id"]})["evidence"])


def _one(rows: list[Json]) -> Json:
    if not rows:
        raise AnchorError("not_found", "There is no such memory. /memories lists them.")
    return _memory(rows[0])


def _memory(row: Json) -> Json:
    return {
        "id": row["id"],
        "memory_type": _TYPES.get(row.get("type", ""), "semantic"),
        "content": row["content"],
        "importance_score": row.get("importance", 50) / 100,
        "status": row["status"],
        "created_at": row.get("at"),
        "updated_at": row.get("confirmedAt") or row.get("at"),
        "valid_from": row.get("validFrom") or row.get("at"),
        "valid_to": row.get("validUntil"),
        "entities": row.get("entities", []),
        "keywords": row.get("tags", []),
    }


def _evidence(quote: Json) -> Json:
    return {
        "memory_id": quote["versionId"],
        "message_id": quote["messageId"],
        "span_start": quote["start"] - 1,
        "span_end": quote["start"] - 1 + quote["length"],
        "evidence_kind": quote["action"],
        "message": _message(quote, quote["session"], quote["quote"]),
    }


def _message(said: Json, session: str, content: str) -> Json:
    return {
        "message_id": said["messageId"],
        "session_id": session,
        "seq_num": said.get("position"),
        "role": said.get("role"),
        "source_type": "conversation",
        "content": content,
        "created_at": said["at"],
        "tool_name": None,
        "parent_message_id": None,
        "metadata": {},
    }
