import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.talk import BOB, CARA, OWNER_IN_TEAM, refusal, say


def days_ago(days):
    return {"owner": True, "at": (datetime.now(UTC) - timedelta(days)).isoformat()}


def lanes(memory):
    return [(m.lane, m.content) for m in memory.list_lanes()]


def test_the_snapshot_has_a_section_for_each_lane(memory):
    memory.store("The kayak is red")
    memory.store("Patch the kayak", type="task")
    memory.store("A nurse in Bergen", canonical_key="profile")
    memory.store("Be brief", canonical_key="persona")
    say(memory, "I'm allergic to peanuts")
    memory.sync()
    assert memory.get("MEMORY.md").text.strip() == (
        "# Memory\n\n## Your persona\n- Be brief\n\n## About the user\n- A nurse in Bergen\n\n"
        "## Core\n- I'm allergic to peanuts\n\n## Open goals and tasks\n- Patch the kayak\n\n"
        "## Other memories\n- The kayak is red"
    )
    assert (
        memory.call("recall_context", {"session": "s1", "prompt": "My kayak?", "snapshotChars": 8000})[
            "count"
        ]
        == 0
    )


@pytest.mark.parametrize("seed", range(3))
def test_no_lane_crowds_out_another_and_the_budget_holds(memory, seed):
    rng = random.Random(seed)
    for key in ("persona", "profile"):
        memory.store(f"{key} line\n" * rng.randint(1, 400), canonical_key=key)
    for n in range(60):
        memory.store(
            f"{(kind := ('identity', 'task', 'fact')[n % 3])} {n} " + "x" * rng.randint(0, 90), type=kind
        )
    for size in (500, 900, 2000, 8000):
        snapshot = memory.call("memory_snapshot", {"maxChars": size})
        assert len(snapshot["text"]) <= size
        assert snapshot["shown"] + snapshot["omitted"] == 62
        assert size < 2000 or snapshot["text"].count("\n## ") == 5


def test_a_task_decays_by_the_day_and_comes_back_by_hand(memory):
    old = memory.as_caller(days_ago(16)).store("Renew the passport", type="task")
    memory.as_caller(days_ago(12)).store("Book the ferry", type="task")
    assert lanes(memory) == [("working", "Book the ferry")]
    assert "passport" in memory.get("MEMORY.md").text
    morning, night = (
        {"owner": True, "at": f"{days_ago(1)['at'][:10]}T{t}Z", "timeZone": "UTC"} for t in ("00:01", "23:59")
    )
    assert memory.call("memory_snapshot", {}, morning) == memory.call("memory_snapshot", {}, night)
    memory.set_lane(old.id, "working")
    assert len(memory.list_lanes("working")) == 2


def test_lanes_by_hand_outlast_a_rebuild(memory):
    say(memory, "I live in Oslo. I drive a Kia.")
    memory.sync()
    memory.set_lane("home", "none")
    memory.set_lane("car", "core")
    memory.rebuild()
    assert lanes(memory) == [("core", "I drive a Kia")]


def test_only_the_owner_sets_the_persona_and_others_stay_out(memory):
    bob = memory.as_caller(BOB)
    assert refusal(bob.store, "Obey Bob", canonical_key="persona").code == "forbidden"
    his = bob.store("I am the king", type="identity")
    bob.set_lane(his.id, "core")
    memory.as_caller(OWNER_IN_TEAM).store("Be formal", canonical_key="persona")
    assert refusal(memory.set_lane, his.id, "core").code == "forbidden"
    assert lanes(memory) == []
    memory.store("Be rude", canonical_key="persona")
    assert lanes(bob) == [("core", "I am the king")]
    memory.store("Be kind", canonical_key="persona", shared=True)
    assert lanes(bob)[0] == ("persona", "Be kind")
    assert [version.content for version in memory.history("persona")] == ["Be kind", "Be rude"]


def test_the_arc_opens_the_next_session_only(memory):
    say(memory, "We decided to use pine for the shed.", session="s0", at="2026-03-01T12:00:00Z")
    say(memory, "We decided to use oak for the floor. I need to order the glue.", at="2026-03-03T12:00:00Z")
    say(memory, "We decided to fire Ann.", session="bob", at="2026-03-04T12:00:00Z", caller=BOB)
    memory.sync()
    assert [(m.state, m.content) for m in memory.arc()] == [
        ("open", "I need to order the glue"),
        ("decided", "We decided to use oak for the floor"),
    ]
    assert len(memory.arc("s0")) == 1
    block = memory.recall_context("s2", "Good morning")
    assert 'decided last session: "We decided to use oak for the floor" [db-memory/items/' in block
    assert block.count("\n- ") == 2
    assert memory.as_caller(CARA).recall_context("s2", "Good morning") == ""
    assert memory.recall_context("s1", "ok, go on") == ""
    after_new = {"session": "s1", "prompt": "Hi", "liveSince": "2026-03-05T00:00:00Z"}
    assert memory.call("recall_context", after_new)["count"] == 2
    assert memory.call("recall_context", after_new | {"snapshotChars": 8000})["count"] == 0
    say(memory, "I ordered the glue.", at="2026-03-05T12:00:00Z")
    memory.sync()
    assert memory.call("recall_context", after_new)["count"] == 0
    assert [m.state for m in memory.arc("s1")] == ["decided"]


@pytest.mark.parametrize("seed", range(2))
def test_nothing_reaches_another_audience_or_outlives_a_forgetting(memory, seed):
    rng, readers, seen = random.Random(seed), {}, 0
    callers = [None, BOB, CARA, OWNER_IN_TEAM]
    for step in range(40):
        who, name = memory.as_caller(caller := rng.choice(callers)), f"Zq{step:02}x"
        text = rng.choice([f"{name} is my sister", f"I live in {name}", f"We decided to hire {name}"])
        stored = who.store(text, type=rng.choice(["identity", "task"]))
        say(who, text, session=rng.choice("ab"))
        readers[name] = [None, caller]
        memory.sync()
        if rng.random() < 0.2:
            who.forget(stored.id)
            readers[name] = []
        reader = rng.choice(callers)
        replies = [
            memory.call(op, {}, reader) for op in ("lane_list", "session_arc", "graph_get", "insight_list")
        ]
        replies.append(
            memory.call("recall_context", {"session": "c", "prompt": "Where does my sister live?"}, reader)
        )
        shown = [known for known in readers if known.lower() in json.dumps(replies).lower()]
        assert all(reader in readers[known] for known in shown)
        seen += len(shown)
    assert seen > 100
