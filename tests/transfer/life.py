"""A workspace with some of everything, and what can be seen of one."""

import io
import json

from anchor.transfer.archive import export_lines
from tests.support.talk import BOB, BOB_IN_TEAM, say


def live(memory):
    say(memory, "I live in Ghent.", "Noted.", "My bike is teal\nand fast", at="2026-01-05T10:00:00Z")
    say(memory, "I live in Oslo.", "Mira is my sister.", session="s2", at="2026-02-05T10:00:00Z")
    say(memory, "I like figs.", caller=BOB_IN_TEAM, session="team")
    memory.sync()
    memory.store("I drive a Fiat", canonical_key="car", tags=["wheels"])
    turn = {"owner": True, "session": "s2"}
    memory.call("memory_store", {"content": "I drive a Kia", "canonicalKey": "car", "shared": True}, turn)
    memory.edit("car", pinned=True)
    memory.as_caller(BOB).store("Bob's bike is red \u2028 \\N \U0001f6b2")
    memory.log("Oiled the bike")
    memory.call("wiki_topic", {"topic": "garden", "description": "Outside"})
    for content, draft in [("Prune in March", False), ("Prune in April", False), ("Mulch", True)]:
        memory.call("wiki_write", {"topic": "garden", "title": "Figs", "content": content, "draft": draft})
    memory.forget(memory.store("I keep bees").id)
    memory.forget(memory.store("The safe code is quince").id, purge=True)
    memory.call("set_retention", {"auditDays": 900})
    memory.sync()


def rows(memory):
    file = io.BytesIO()
    export_lines(memory, file)
    return [json.loads(line) for line in file.getvalue().splitlines()[1:-1]]


def answers(memory):
    search = {"corpus": "all", "includeHistory": True}
    queries = ("bike", "where do I live", "drive", "prune figs", "bees quince", "my sister")
    calls = [
        *(("memory_search", search | {"query": query}) for query in queries),
        *((name, {"lookup": "home"}) for name in ("memory_history", "memory_evidence")),
        *((name, {}) for name in ("memory_list", "memory_snapshot", "wiki_list", "wiki_topics", "graph_get")),
    ]
    return [memory.call(name, arguments, caller) for name, arguments in calls for caller in (None, BOB)]
