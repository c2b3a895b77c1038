import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

import anchor
from tests.support.talk import (
    BOB,
    BOB_IN_TEAM,
    CARA,
    OWNER_IN_TEAM,
    found,
    mentions,
    refusal,
    say,
    tables_holding,
)


def march(day):
    return datetime(2026, 3, day, 12, tzinfo=UTC)


def turn(memory, day, text, fact, key):
    """The agent stores a fact in its own words, and the exchange is captured afterwards."""
    at = f"2026-03-{day:02}T12:00:0{{}}Z".format
    caller = {"owner": True, "session": "s1", "at": at(1)}
    stored = memory.call("memory_store", {"content": fact, "canonicalKey": key}, caller)
    asked = {"id": f"u{day}", "role": "user", "text": text, "at": at(0)}
    memory.retain("s1", [asked, {"id": f"a{day}", "role": "assistant", "text": "Noted", "at": at(2)}])
    memory.sync()
    return stored["id"]


def test_the_old_fact_is_only_dated_history(memory, tell):
    tell(1, "I drive a Fiat")
    tell(9, "I drive a Kia now")
    old = "I drive a Fiat [outdated since 2026-03-09]"
    assert found(memory, "what do I drive?", "memory") == ["I drive a Kia now"]
    assert found(memory, "what do I drive?") == ["I drive a Kia now", "I drive a Kia now", old]
    assert old in memory.recall_context("later", "Do I still drive the Fiat?")
    assert [hit.snippet for hit in memory.search("drive", as_of=march(5))] == ["I drive a Fiat"]
    assert [hit.snippet for hit in memory.search("drive", as_of=march(10))] == ["I drive a Kia now"]

    head, earlier = memory.search("drive", include_history=True)
    assert (earlier.snippet, memory.get(earlier.citation).text) == (old, old)
    assert [(v.status, v.valid_from, v.valid_until, v.head_id) for v in memory.history(earlier.path)] == [
        ("active", march(9), None, head.id),
        ("superseded", march(1), march(9), head.id),
    ]
    assert [(q.action, q.version_id) for q in memory.evidence("car")] == [
        ("add", earlier.id),
        ("supersede", head.id),
    ]


def test_two_statements_of_one_call_keep_their_order(memory, believed):
    say(memory, "I drive a Fiat", "Nice", "I drive a Kia now. I like figs")
    say(memory, "I hate figs")
    memory.sync()
    assert believed() == ["I drive a Kia now", "I hate figs"]
    assert any("[partly outdated since" in hit for hit in found(memory, "Kia"))


@pytest.mark.parametrize("seed", range(6))
def test_what_held_on_each_day_does_not_depend_on_the_order_of_arrival(memory, tell, seed):
    chance = random.Random(seed)
    homes = {day: chance.choice(["Oslo", "Bergen", "Ghent"]) for day in range(1, 8)}
    for day in chance.sample(list(homes), len(homes)):
        tell(day, f"I live in {homes[day]}")
    for day, home in homes.items():
        assert [hit.snippet for hit in memory.search("live", as_of=march(day))] == [f"I live in {home}"]
    assert memory.history("home")[0].confirmed_at == march(7)


def test_a_backfill_never_replaces_an_explicit_store_but_a_later_word_does(memory, tell):
    stored = memory.store("User lives in Bergen", canonical_key="home")
    tell(1, "I live in Oslo")
    assert [v.content for v in memory.history("home")] == ["User lives in Bergen", "I live in Oslo"]
    say(memory, "I moved to Ghent")
    memory.sync()
    assert memory.get(stored.id).text == "I moved to Ghent"


@pytest.mark.parametrize("keys", [("home", "home"), ("city", "city"), ("city", "residence"), (None, None)])
def test_a_fact_that_the_agent_stores_too_is_not_doubled(memory, tell, believed, keys):
    turn(memory, 1, "I live in Oslo", "Ana lives in Oslo", keys[0])
    assert believed() == ["Ana lives in Oslo"]
    stored = turn(memory, 5, "I moved to Bergen", "User lives in Bergen", keys[1])
    assert believed() == ["User lives in Bergen"]
    assert "I live in Oslo [outdated since 2026-03-05]" in found(memory, "Oslo")
    assert "I moved to Bergen" in found(memory, "Bergen")
    assert "Oslo [outdated since" in memory.recall_context("later", "Do I still live in Oslo?")
    tell(9, "I moved to Ghent")
    assert (memory.rebuild().added, believed()) == (0, ["I moved to Ghent"])
    assert memory.get(stored).text == "I moved to Ghent"


def test_another_fact_stored_in_the_same_turn_hides_nothing(memory, believed):
    turn(memory, 1, "I live in Oslo. Mira lives in Oslo too.", "Mira lives in Oslo", "mira")
    assert believed() == ["I live in Oslo", "Mira lives in Oslo"]


def test_an_explicit_store_has_its_turn_as_evidence(memory):
    turn(memory, 1, "Tandarts op dinsdag", "Dentist on Tuesday", "dentist")
    turn(memory, 2, "Nee, woensdag", "Dentist on Wednesday", "dentist")
    assert [q.quote for q in memory.evidence("dentist")] == ["Tandarts op dinsdag", "Nee, woensdag"]
    assert "Tandarts op dinsdag [outdated since 2026-03-02]" in found(memory, "tandarts")


def test_nobody_replaces_anothers_fact(memory, tell, believed):
    tell(1, "I live in Oslo")
    tell(2, "I live in Rome", caller=BOB)
    tell(3, "I live in Lyon", caller=BOB_IN_TEAM)
    tell(4, "I live in Graz", caller=BOB_IN_TEAM | CARA)
    tell(5, "I live in Bern", speaker="Tom")
    assert len(believed()) == 5
    assert believed(BOB) == ["I live in Rome"]
    assert believed(OWNER_IN_TEAM) == ["I live in Graz", "I live in Lyon"]
    assert memory.get("home").text == "I live in Oslo"
    assert not any(city in memory.get("MEMORY.md").text for city in ("Rome", "Lyon", "Graz"))
    assert "Tom\nI live in Bern" in found(memory, "Bern")


def test_sharing_a_memory_shares_neither_its_history_nor_its_evidence(memory, tell):
    tell(1, "I live in Oslo")
    tell(2, "I moved to Bergen. The divorce is final.")
    memory.edit("home", shared=True)
    bob, ids = memory.as_caller(BOB), [v.id for v in memory.history("home")]
    seen = [
        bob.search("Oslo Bergen", corpus="all", include_history=True),
        bob.search("Oslo", as_of=march(1)),
        bob.call("memory_list", {"includeHistory": True}),
        *([bob.history(id), bob.evidence(id), bob.get(id)] for id in ids),
    ]
    assert "Bergen" in str(seen) and "Oslo" not in str(seen) and "day2" not in str(seen)
    assert refusal(bob.edit, ids[0], pinned=True).code == refusal(bob.rebuild).code == "forbidden"
    tell(3, "I moved to Ghent")
    assert not mentions(memory, "Ghent", BOB)


def test_editing(memory, tell):
    tell(1, "I live in Olso")
    edits = [
        {"pinned": True},
        {"pinned": True},
        {"content": "I live in Oslo"},
        {"expires_at": datetime.now(UTC)},
    ]
    assert [memory.edit("home", **edit).action for edit in edits] == ["update", "noop", "supersede", "expire"]
    head, typo = memory.history("home")
    assert (head.status, head.derived, head.pinned, typo.derived) == ("expired", False, True, True)
    memory.edit("home", permanent=True)
    assert memory.get("home").text == "I live in Oslo"
    assert refusal(memory.edit, typo.id, pinned=True).code == "not_found"


@pytest.mark.parametrize(("purge", "by"), list(itertools.product([False, True], ["memory", "message"])))
def test_a_memory_and_its_message_go_together_and_stay_gone(memory, tell, believed, superuser_url, purge, by):
    town = f"Xanth{by}{purge}"
    tell(1, "I live in Oslo")
    message = tell(5, f"I moved to {town}")
    forgotten = memory.forget("home" if by == "memory" else message, purge=purge)
    tell(3, "I am based in Graz")
    memory.rebuild()
    assert not mentions(memory, town)
    assert (believed(), memory.search("live moved", include_history=True)) == ([], [])
    assert memory.status().rejected["forgotten"] >= 1
    if purge:
        assert tables_holding(superuser_url, town) == []
        say(memory, "I live in Bern")
        memory.sync()
        assert believed() == ["I live in Bern"]
    else:
        memory.restore(forgotten.ids[0])
        assert [v.content for v in memory.history("home")] == [f"I moved to {town}", "I live in Oslo"]


def test_purging_an_old_message_erases_the_version_that_it_gave(memory, tell, believed, superuser_url):
    message = tell(1, "I live in Quorndon")
    tell(2, "I moved to Bergen")
    memory.forget(message, purge=True)
    assert (tables_holding(superuser_url, "quorndon"), believed()) == ([], ["I moved to Bergen"])


def test_forgetting_one_fact_of_a_message_keeps_the_other(memory, tell, believed):
    tell(1, "I live in Oslo and I am allergic to peanuts")
    memory.forget("home")
    memory.rebuild()
    assert (believed(), mentions(memory, "Oslo")) == (["I am allergic to peanuts"], False)


def test_a_message_forgotten_on_arrival_is_derived_from_once_restored(memory, tell, believed):
    tell(1, "Hello", session="s1")
    forgotten = memory.forget(session="s1")
    tell(2, "I like figs", session="s1")
    assert believed() == []
    memory.restore(forgotten.ids[0])
    assert believed() == ["I like figs"]


def test_rebuild_mends_the_derived_and_keeps_what_people_did(memory, tell, sql, believed):
    tell(1, "I live in Oslo. I drive a Fiat. I like figs. I am vegan. I like chess.")
    tell(2, "I drive a Kia now")
    memory.store("The gate code is 4412")
    memory.edit("home", content="I live in central Oslo")
    memory.edit("taste:chess", pinned=True)
    ids = {key: memory.history(key)[0].id for key in ("car", "diet", "home")}
    sql.execute("delete from anchor.memories where canonical_key = 'car'")
    sql.execute("update anchor.entries set content = 'I drive a Fiat. I am vegan.' where message_id = 'm0'")
    memory.rebuild()
    kept = [
        "I am vegan",
        "I drive a Kia now",
        "I like chess",
        "I live in central Oslo",
        "The gate code is 4412",
    ]
    assert believed() == kept
    assert {key: memory.history(key)[0].id for key in ids} == ids
    assert [v.content for v in memory.history("car")] == ["I drive a Kia now", "I drive a Fiat"]
    assert memory.rebuild().wire() == {"messages": 2, "memories": 3, "added": 0, "removed": 0}


def test_several_workers_and_writers_lose_and_double_nothing(memory, database_url, scope, believed):
    def work(number):
        with anchor.connect(database_url, **scope) as own:
            for turn in range(4):
                say(own, f"I like topic{number}x{turn}. I live in Town{number}", session=f"s{number}")
                own.store(f"Lives in Place{number}{turn}", canonical_key="home")
                own.sync()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert (len(believed()), memory.status().queues.get("extraction", 0)) == (17, 0)


def test_psql_derives_too_and_the_status_shows_the_queue(memory, sql, believed):
    sql.execute("""select anchor.retain('s1', '[{"id": "1", "role": "user", "text": "I like figs"}]')""")
    assert memory.status().queues["extraction"] == 1
    assert sql.execute("select * from anchor.derive()").fetchone() == (1, 1)
    assert believed() == ["I like figs"]
