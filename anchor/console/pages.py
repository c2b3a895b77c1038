"""What each page shows. A function's name is its path and its template."""

from collections.abc import Callable
from typing import Any

from anchor.console.picture import lay_out
from anchor.console.visit import Visit
from anchor.errors import AnchorError
from anchor.json_data import Json

PAGE_SIZE = 40
QUOTES = 8
SNAPSHOT_CHARS = 8000

PAGES: dict[str, Callable[[Visit], Json]] = {}


def page(function: Callable[[Visit], Json]) -> Callable[[Visit], Json]:
    return PAGES.setdefault(function.__name__, function)


@page
def memories(visit: Visit) -> Json:
    if query := visit["q"].strip():
        found = visit.call(
            "memory_search", query=query, corpus=visit["corpus"] or "all", maxResults=20, explain=True
        )
        return {"query": query, "hits": found["results"]}
    return _paged(visit, "memory_browse", "memories", status=visit["status"], type=visit["type"])


@page
def memory(visit: Visit) -> Json:
    versions = _found(visit.call("memory_history", lookup=visit["id"])["versions"])
    head = versions[0]["id"]
    quotes = visit.call("memory_evidence", lookup=head)["evidence"][: -QUOTES - 1 : -1]
    for quote in quotes:
        quote["talk"] = visit.call("memory_around", lookup=quote["id"], before=1, after=1)["entries"]
    return {"versions": versions, "quotes": quotes, **visit.call("memory_audit", lookup=head)}


@page
def forgotten(visit: Visit) -> Json:
    return _paged(visit, "forgotten_list", "forgotten")


@page
def recall(visit: Visit) -> Json:
    if not visit["prompt"].strip():
        return {}
    sender, group = visit["sender"].strip() or None, visit["group"].strip() or None
    # Incognito reads as its caller does, and keeps a trial out of the figures of health.
    caller = {"owner": not sender, "sender": sender, "group": group, "incognito": True}
    return {
        "recalled": visit.call(
            "recall_context", caller, session="console", prompt=visit["prompt"], snapshotChars=SNAPSHOT_CHARS
        ),
        "snapshot": visit.call("memory_snapshot", caller, maxChars=SNAPSHOT_CHARS),
    }


@page
def review(visit: Visit) -> Json:
    drafts = visit.call("wiki_list", drafts=True, limit=PAGE_SIZE)["articles"]
    return {"drafts": drafts, **visit.call("insight_list", limit=PAGE_SIZE)}


@page
def lanes(visit: Visit) -> Json:
    texts = {
        key: next(iter(visit.call("memory_history", lookup=key)["versions"]), None)
        for key in ("persona", "profile")
    }
    return {"texts": texts, **visit.call("lane_list")}


@page
def transcripts(visit: Visit) -> Json:
    return _paged(visit, "document_list", "documents", corpus=visit["corpus"])


@page
def transcript(visit: Visit) -> Json:
    """One entry more than is shown tells whether there is a page beyond."""
    before, after = {"earlier": (PAGE_SIZE, 1), "later": (1, PAGE_SIZE)}.get(visit["go"], (4, PAGE_SIZE))
    entries = _found(visit.call("memory_around", lookup=visit["id"], before=before, after=after)["entries"])
    place = next((n for n, entry in enumerate(entries) if entry["id"] == visit["id"]), 0)
    later = entries.pop() if len(entries) - place > after else None
    earlier = entries.pop(0) if place == before else None
    return {"entries": entries, "earlier": earlier, "later": later}


@page
def wiki(visit: Visit) -> Json:
    listed = visit.call("wiki_list", topic=visit["topic"], after=visit["after"], limit=PAGE_SIZE + 1)
    articles = listed["articles"]
    return {"articles": articles[:PAGE_SIZE], "more": articles[PAGE_SIZE:], **visit.call("wiki_topics")}


@page
def article(visit: Visit) -> Json:
    (shown,) = _found(visit.call("wiki_list", lookup=visit["id"] or "wiki/")["articles"])
    return {"article": shown, **visit.call("memory_history", lookup=shown["id"])}


@page
def graph(visit: Visit) -> Json:
    found = visit.call("graph_get", entity=visit["entity"].strip(), limit=PAGE_SIZE)
    picture = lay_out(found["nodes"], found["edges"], visit["entity"].strip())
    return {"picture": picture, "names": {node["id"]: node["name"] for node in found["nodes"]}, **found}


@page
def health(visit: Visit) -> Json:
    return {"status": visit.call("memory_status"), **visit.call("activity_list")}


@page
def keys(visit: Visit) -> Json:
    return {"rows": visit.call("key_list")["keys"]}


def _paged(visit: Visit, operation: str, field: str, **arguments: Any) -> Json:
    rows = visit.call(operation, skip=visit["skip"], limit=PAGE_SIZE + 1, **arguments)[field]
    skip = int(visit["skip"]) if visit["skip"].isdecimal() else 0
    return {
        "rows": rows[:PAGE_SIZE],
        "newer": arguments | {"skip": max(skip - PAGE_SIZE, 0)} if skip else None,
        "older": arguments | {"skip": skip + PAGE_SIZE} if rows[PAGE_SIZE:] else None,
    }


def _found(rows: list[Json]) -> list[Json]:
    if not rows:
        raise AnchorError("not_found", "It is not here. If it was forgotten, look under Forgotten.")
    return rows
