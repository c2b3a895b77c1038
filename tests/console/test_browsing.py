"""The operations behind the pages, and the graph's picture."""

import json
import random
from itertools import pairwise

from anchor.console.picture import ROW, lay_out
from tests.support.talk import BOB, BOB_IN_TEAM, CARA, OWNER_IN_TEAM, say


def test_browsing_shows_each_caller_only_their_own(memory):
    callers = {"walrus": None, "heron": BOB, "otter": CARA, "lemur": BOB_IN_TEAM}
    ids = []
    for word, caller in callers.items():
        say(memory, f"A {word} came by.", caller=caller)
        memory.call("memory_log", {"content": f"Saw a {word}."}, caller)
        ids.append(memory.call("memory_store", {"content": f"The {word} is hungry"}, caller)["id"])
        gone = memory.call("memory_store", {"content": f"Nine purple kites frighten every {word}"}, caller)
        memory.call("memory_forget", {"id": gone["id"]}, caller)
    for word, caller in [*callers.items(), ("lemur", OWNER_IN_TEAM)][1:]:
        (session,) = memory.call("document_list", {}, caller)["documents"]
        for name, arguments in [
            ("memory_browse", {}),
            ("forgotten_list", {}),
            ("document_list", {}),
            ("document_list", {"corpus": "daily"}),
            ("memory_around", {"id": session["id"]}),
        ]:
            reply = json.dumps(memory.call(name, arguments, caller))
            assert [each for each in callers if each in reply] == [word], name
        assert not any(memory.call("memory_audit", {"id": id}, caller)["changes"] for id in ids)
        assert memory.call("activity_list", {}, caller) == {"days": []}
        assert memory.call("workspace_list", {}, caller) == {"workspaces": []}


def test_activity_is_counted_by_day(memory, sql):
    say(memory, "The spare key is under the heron statue.", "Noted, under the statue.")
    sql.execute(
        "insert into anchor.activity (kind, at, count) values ('recall', now(), 0), ('recall', now(), 3)"
    )
    sql.execute(
        "insert into anchor.activity (kind, at, count) values ('capture', now() - interval '9 days', 7)"
    )
    days = memory.call("activity_list", {"days": 3})["days"]
    assert len(days) == 3
    assert [sum(day[name] for day in days) for name in ("captured", "recalls", "injections")] == [2, 2, 1]


def test_no_two_entities_overlap():
    chance = random.Random(0)
    for _ in range(200):
        names = [str(n) for n in range(chance.randint(2, 30))]
        pairs = [chance.sample(names, 2) for _ in range(chance.randint(1, 40))]
        nodes = [{"id": name, "name": name, "self": False} for name in names]
        picture = lay_out(nodes, [{"source": a, "target": b, "relation": "knows"} for a, b in pairs], "")
        places = sorted(picture.places.values())
        assert len(places) == len(names) and all(0 < y < picture.height for _, y in places)
        assert all(a[0] != b[0] or b[1] - a[1] >= ROW for a, b in pairwise(places))
