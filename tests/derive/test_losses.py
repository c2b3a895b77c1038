"""Forgetting and revising reach all that they should, and nothing else."""

import pytest

from tests.support.talk import BOB_IN_TEAM, CARA, found, say

PAST = "2026-03-03T12:00:00Z"


def held(memory, caller=None):
    memory.sync()
    return sorted(m["content"] for m in memory.call("memory_list", {}, caller)["memories"])


@pytest.mark.parametrize("purge", [False, True])
def test_forgetting_a_stored_fact_keeps_the_others_of_its_message(memory, purge):
    say(memory, "I live in Ghent. I am allergic to peanuts.", at=PAST)
    memory.sync()
    memory.forget(memory.store("Ana lives in Ghent, Belgium").id, purge=purge)
    assert held(memory) == ["I am allergic to peanuts"]


@pytest.mark.parametrize("purge", [False, True])
def test_an_echo_that_arrives_late_gives_up_its_other_facts(memory, purge):
    memory.forget(memory.store("I rent in Ghent").id, purge=purge)
    say(memory, "By the way I rent in Ghent these days. I am allergic to peanuts.", at=PAST)
    assert (held(memory), found(memory, "Ghent")) == (["I am allergic to peanuts"], [])


def test_another_fact_stays_though_it_shares_a_word(memory):
    say(memory, "I live in Ghent. I work at Ghent University.")
    memory.sync()
    memory.forget("home")
    assert held(memory) == ["I work at Ghent University"]


def test_a_restore_leaves_out_what_another_forgetting_covers(memory):
    say(memory, "I live in Oslo. I am allergic to peanuts.", at=PAST)
    memory.sync()
    memory.forget("home")
    memory.forget("allergy:peanut")
    memory.restore("home")
    assert (held(memory), found(memory, "peanuts")) == (["I live in Oslo"], [])


@pytest.mark.parametrize("removed_by", ["hand", "rebuild"])
def test_a_purge_reaches_the_audit_rows_of_a_memory_that_is_no_more(memory, sql, removed_by):
    say(memory, "I like quinces")
    memory.sync()
    if removed_by == "hand":
        sql.execute("delete from anchor.memories")
    else:
        sql.execute("update anchor.entries set content = 'Hello' where role = 'user'")
        memory.rebuild()
    memory.forget("sessions/main/s1.jsonl#L1", purge=True)
    assert sql.execute("select * from anchor.audit as a where a::text ~ 'quince'").fetchall() == []


@pytest.mark.parametrize("purge", [False, True])
def test_a_memory_lasts_as_long_as_any_message_says_it(memory, purge):
    say(memory, "I am allergic to peanuts", session="s1", at=PAST)
    say(memory, "I am allergic to peanuts", session="s2")
    memory.sync()
    memory.forget(session="s1", purge=purge)
    memory.call("rebuild", {})
    assert held(memory) == ["I am allergic to peanuts"]
    memory.forget(session="s2", purge=purge)
    assert held(memory) == []


def test_one_member_of_a_group_does_not_forget_anothers_home(memory):
    say(memory, "I live in Ghent", caller=BOB_IN_TEAM)
    say(memory, "I live in Ghent", caller=BOB_IN_TEAM | CARA)
    memory.sync()
    memory.call("memory_forget", {"lookup": "home@" + BOB_IN_TEAM["sender"]}, BOB_IN_TEAM)
    assert [hit.count("Cara") for hit in found(memory, "Ghent", "memory")] == [1]


@pytest.mark.parametrize(
    ("stored", "said", "ends"),
    [
        ("User lives in Ghent.", "I moved to Oslo", True),
        ("Lives in Ghent", "I live in Oslo", True),
        ("I drive a Fiat", "I drive a Kia now", True),
        ("The user works at Acme", "I work at Initech", True),
        ("Mira lives in Ghent", "I moved to Oslo", False),
        ("User lives in Ghent with two cats", "I moved to Oslo", False),
        ("I drive a Fiat", "I moved to Oslo", False),
    ],
)
def test_a_new_fact_ends_one_that_was_stored_under_no_key(memory, stored, said, ends):
    memory.store(stored)
    say(memory, said)
    assert (stored not in held(memory)) == ends


def test_a_store_that_tells_of_a_change_ends_the_old_fact(memory):
    say(memory, "I drive a Volvo", at=PAST)
    memory.sync()
    memory.store("I drive a Fiat")
    memory.call("memory_store", {"content": "I drive a Seat now"}, CARA)
    memory.store("I drive a Kia now")
    assert held(memory) == ["I drive a Kia now", "I drive a Seat now"]
    history = memory.call("memory_search", {"query": "Fiat", "includeHistory": True})
    assert "Fiat [outdated since" in memory.get(history["results"][0]["citation"]).text


@pytest.mark.parametrize("change", ["Now I drive a Kia", "The user now drives a Kia."])
def test_a_change_is_told_in_several_ways(memory, change):
    memory.store("I drive a Fiat")
    memory.store(change)
    assert held(memory) == [change]


def test_a_move_answers_where_one_lives(memory):
    say(memory, "I live in Ghent", at=PAST)
    say(memory, "I moved to Oslo", session="s2")
    memory.sync()
    assert found(memory, "where do I live?")[0] == "I moved to Oslo"


def test_an_allergy_can_be_taken_back(memory):
    say(memory, "I am allergic to peanuts. I am allergic to cats.", at=PAST)
    say(memory, "I'm not allergic to peanuts after all")
    assert held(memory) == ["I am allergic to cats"]


def test_passing_remarks_become_nothing(memory):
    remarks = ["Call me Monday", "I prefer option 2", "I hate to ask again", "I live in Paris, just joking"]
    for remark in remarks:
        say(memory, remark)
    assert held(memory) == []
