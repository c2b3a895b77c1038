"""Reads during an outage."""

import resource
import time

import pytest

from anchor.openclaw.bridge.service import METHODS, Service
from tests.support.talk import BOB, OWNER_IN_TEAM, refusal

READS = {
    "memory_search": {"query": "Ghent"},
    "memory_recall": {},
    "memory_get": {"lookup": "home"},
    "memory_snapshot": {},
    "recall_context": {"session": "s1", "prompt": "Do I rent in Ghent?"},
}


@pytest.fixture
def away(linked):
    away = linked()
    away.store("I rent in Ghent", canonical_key="home")
    for name, arguments in READS.items():
        answer = away.call(name, arguments)
        assert "Ghent" in str(answer) and "cached" not in answer
    return away


def has_no_copy(memory):
    return all(refusal(memory.call, *read).code == "unavailable" for read in READS.items())


def test_earlier_answers_stand_in_and_say_so(away, link):
    link.state = "down"
    for name, arguments in READS.items():
        answer = away.call(name, arguments)
        assert "Ghent" in str(answer) and answer["cached"]
    assert away.search("Ghent")[0].cached
    assert "recalled earlier" in away.recall_context("s2", "Do I rent in Ghent?")
    assert refusal(away.search, "bees").code == "unavailable"


def test_copies_are_kept_apart(away, link):
    link.state = "down"
    others = [away.as_caller(who) for who in (BOB, OWNER_IN_TEAM, {"owner": True, "scopes": ["shop"]})]
    assert all(
        map(has_no_copy, [*others, away.scoped(workspace="shop"), away.scoped(user="bo"), away.live()])
    )


def test_the_snapshot_outlives_the_process_and_the_ttl(away, link, linked):
    brief = linked(recall_cache_ttl_ms=1)
    brief.search("Ghent")
    link.state = "down"
    time.sleep(0.01)
    assert refusal(brief.search, "Ghent").code == "unavailable"
    assert "Ghent" in brief.call("memory_snapshot")["text"]


def test_a_queued_forget_clears_the_copies(away, link, linked, on_disk):
    link.state = "down"
    assert linked().forget("home").queued
    assert has_no_copy(away) and not on_disk("Ghent")
    link.state = "up"
    assert away.search("Ghent") == []


def test_a_forget_by_another_route_clears_them_too(away, link, memory, on_disk):
    link.state = "down"
    memory.forget("home")
    assert has_no_copy(away) and not on_disk("Ghent")


def test_the_plugin_keeps_its_snapshot_and_its_tools(link, tmp_path):
    service, down = Service({"databaseUrl": link.url}), {"agentId": "main", "sessionId": "s1"}
    service.follow({"agents": {"defaults": {"workspace": str(tmp_path)}}})

    def ask(method, **params):
        return METHODS[method](service, facts=down, **params)

    ask("tool", name="memory_store", args={"content": "I rent in Ghent"})
    snapshot = ask("snapshot")
    link.state = "down"
    (tmp_path / "MEMORY.md").write_text("- I keep bees\n")
    assert "Ghent" in snapshot and ask("snapshot") == snapshot
    assert ask("recall", prompt="Any bees?", earlier=[], liveSince=0) == ""
    assert ask("tool", name="memory_store", args={"content": "I keep goats"})["queued"]
    link.state = "up"
    service.close()


@pytest.mark.parametrize(
    "statement", ["select anchor.memory_forget('home', purge => true)", "delete from anchor.memories"]
)
def test_any_call_learns_of_a_forgetting_elsewhere(statement, away, link, linked, sql, on_disk):
    sql.execute(statement)
    linked().log("Picked oak")
    link.state = "down"
    assert has_no_copy(away) and not on_disk("Ghent")


def test_so_does_a_workspace_that_was_only_written_by_hand(linked, link, sql):
    away = linked()
    sql.execute("insert into anchor.memories (content) values ('I rent in Ghent')")
    assert away.search("Ghent")
    sql.execute("delete from anchor.memories")
    assert away.recall() == []
    link.state = "down"
    assert refusal(away.search, "Ghent").code == "unavailable"


def test_the_answer_that_tells_of_a_forgetting_is_kept(linked, link, sql):
    bob = linked().as_caller(BOB)
    sql.execute("select anchor.memory_store('I rent in Ghent', 'home', shared => true)")
    assert bob.search("Ghent")
    sql.execute("select anchor.memory_edit('home', shared => false)")
    assert bob.recall() == []
    link.state = "down"
    assert refusal(bob.search, "Ghent").code == "unavailable" and bob.call("memory_recall")["cached"]


def test_a_forget_on_a_full_disk_still_deletes_the_snapshot(link, away, on_disk):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        away.forget("home")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    link.state = "down"
    assert has_no_copy(away) and not on_disk("Ghent")
