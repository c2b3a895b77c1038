"""Every operation through every interface, at several sizes, on questions that nothing was tuned to."""

import random
import statistics
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator

from anchor.json_data import Json
from bench.corpus import Message
from bench.interfaces import INTERFACES, Call
from bench.lab import Lab
from bench.measures import Figure
from bench.scale import workspaces

ROUNDS = 9
CLI_ROUNDS = 1
SECONDS = 20
"""No further round is begun after this long."""


def measure(lab: Lab) -> Iterator[Figure]:
    for size, workspace in workspaces(lab):
        for interface, connect in INTERFACES.items():
            with connect(lab, workspace) as call:
                times = _time_rounds(lab, call, CLI_ROUNDS if interface == "CLI" else ROUNDS)
            for step, spent in times.items():
                yield Figure(f"{step}, {size}: {interface}", statistics.median(spent), "ms")


def _time_rounds(lab: Lab, call: Call, rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = defaultdict(list)

    def timed(step: str, given: Json) -> Json | None:
        start = time.perf_counter()
        if (result := call(step.partition(" ")[0], given)) is not None:
            times[step].append((time.perf_counter() - start) * 1000)
        return result

    chance, began = random.Random(0), time.perf_counter()
    for _ in range(rounds):
        said = list(lab.haystack.filler(2, uuid.uuid4().hex))
        _ask(timed, chance.choice(lab.haystack.unseen_questions).text)
        # Everyday words in a new order, since forgetting a sentence of the haystack takes all its copies.
        words = [word for message in said for word in message.text.split() if word.isalpha()]
        _follow_a_memory(timed, " ".join(chance.choices(words, k=12)))
        _follow_a_session(timed, said)
        _settle_insights(timed, call)
        _administer(timed)
        if time.perf_counter() - began > SECONDS:
            break
    return times


def _ask(call: Call, question: str) -> None:
    call("memory_search", {"query": question})
    call("memory_search in all corpora", {"query": question, "corpus": "all"})
    call("memory_search by speaker", {"query": question, "corpus": "sessions", "speaker": "user"})
    call("memory_search of history", {"query": question, "includeHistory": True})
    call("recall_context", {"session": "live", "prompt": question})
    call("memory_forget by query", {"query": question})
    for name in ("memory_recall", "memory_snapshot", "memory_list", "memory_browse", "memory_status"):
        call(name, {})
    for name in ("lane_list", "session_arc", "graph_get", "insight_list", "document_list", "forgotten_list"):
        call(name, {})


def _follow_a_memory(call: Call, text: str) -> None:
    key = uuid.uuid4().hex
    call("memory_store", {"content": text, "canonicalKey": key})
    call("memory_store of a new version", {"content": f"{text} Or so I thought.", "canonicalKey": key})
    call("memory_edit", {"lookup": key, "importance": 60})
    call("lane_set", {"lookup": key, "lane": "working"})
    for name in ("memory_get", "memory_history", "memory_evidence", "memory_audit", "memory_forget"):
        call(name, {"lookup": key})
    call("memory_restore", {"lookup": key})
    call("memory_forget with purge", {"lookup": key, "purge": True})
    call("memory_log", {"content": f"Filed {key}."})
    call("graph_link", {"subject": f"Person {key[:6]}", "relation": "knows", "object": f"Person {key[6:12]}"})
    call("wiki_topic", {"topic": "bench"})
    page = {"topic": "bench", "title": key, "content": f"{text}\n\n" * 10, "draft": True}
    if draft := call("wiki_write", page):
        call("wiki_publish", {"lookup": str(draft["id"])})
    call("wiki_topics", {})
    call("wiki_list", {})


def _follow_a_session(call: Call, said: list[Message]) -> None:
    session = uuid.uuid4().hex
    messages = [{"id": m.id, "role": m.role, "text": m.text} for m in said]
    if call("retain", {"session": session, "messages": messages}):
        call("memory_get of a transcript", {"lookup": f"sessions/main/{session}.jsonl"})
        call("memory_around", {"lookup": said[0].id})
        call("session_messages", {"session": session})
        call("memory_forget of a session", {"session": session, "purge": True})
    call("import_blocks", {"source": "MEMORY.md", "blocks": [{"content": f"Box {session} is in the attic."}]})


def _settle_insights(call: Call, untimed: Call) -> None:
    for step in ("insight_accept", "insight_dismiss"):
        thing = uuid.uuid4().hex
        for text in (f"The box {thing} is blue", f"The box {thing} is also blue"):
            untimed("memory_store", {"content": text})
        if found := untimed("insight_list", {"kind": "duplicate"}):
            call(step, {"id": found["insights"][0]["id"]})


def _administer(call: Call) -> None:
    for name in ("capture_cursors", "file_stamps", "set_retention", "activity_list", "workspace_list"):
        call(name, {})
    call("mark_restored", {"contents": ["A line that went back into MEMORY.md"]})
    call("sync", {})
    if key := call("key_create", {"permission": "read"}):
        call("key_list", {})
        call("key_revoke", {"id": key["id"]})
