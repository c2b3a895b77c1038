from datetime import date, timedelta

import pytest

from tests.lanes.test_lanes import days_ago
from tests.support.talk import BOB, refusal, say


def kinds(memory):
    return [insight.kind for insight in memory.list_insights()]


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ("I live in Oslo", "The user lives in Bergen", ["contradiction"]),
        ("Tom works at Acme", "Tom now works for Tine", ["contradiction"]),
        ("I like figs", "I don't like figs anymore.", ["contradiction"]),
        ("I like figs", "User really likes figs.", ["duplicate"]),
        ("Tom lives in Oslo", "Ann lives in Bergen", []),
        ("Tom works at Acme", "Tom works at Acme Corp", []),
        ("Mira is my sister", "Ida is my sister", []),
        ("Ann owes Bob 5", "Bob owes Ann 5", []),
        ("Turn the heating on", "Turn the heating off", []),
        ("The dose is 1.5 mg", "The dose is 15 mg", []),
    ],
)
def test_pairs(memory, earlier, later, expected):
    memory.store(earlier)
    memory.store(later)
    assert kinds(memory) == expected


def test_a_contradiction_is_offered_when_relevant_and_accepting_ends_the_earlier(memory):
    old, new = memory.store("Tom lives in Oslo"), memory.store("Tom lives in Bergen")
    memory.store("The kayak is red")
    (insight,) = memory.list_insights()
    assert [source.id for source in insight.sources] == [old.id, new.id]
    assert f"Insight {insight.id}" in memory.recall_context("s", "Where does Tom live?")
    assert "Insight" not in memory.recall_context("s", "Is my kayak red?")
    assert refusal(memory.as_caller(BOB).accept, insight.id).code == "not_found"
    memory.accept(insight.id)
    assert [hit.id for hit in memory.search("Tom")] == [new.id]
    assert refusal(memory.accept, insight.id).code == "not_found"


def test_merging_duplicates_keeps_the_pin(memory):
    memory.set_lane(memory.store("I like figs").id, "core")
    kept = memory.store("User likes figs")
    memory.accept(memory.list_insights("duplicate")[0].id)
    assert [m.id for m in memory.list_lanes()] == [kept.id]


def test_a_stale_task_is_dismissed_for_good_or_ended(memory):
    say(memory, "I need to renew my passport. I need to book the ferry.", at=days_ago(20)["at"])
    memory.store("Buy milk", type="task")
    memory.sync()
    first, second = memory.list_insights()
    memory.dismiss(first.id)
    memory.rebuild()
    assert memory.list_insights() == [second]
    memory.accept(second.id)
    assert kinds(memory) == []
    assert len(memory.call("memory_list")["memories"]) == 2


def test_dates_coming_up(memory):
    soon, late = date.today() + timedelta(3), date.today() + timedelta(30)
    for text in (f"Dentist on {soon}", f"Ferry on {soon.day} {soon:%B}", f"Exam on {late:%B} {late.day}"):
        memory.store(text)
    long_ago = memory.as_caller(days_ago(500))
    long_ago.store(f"Mira's birthday is {soon:%B} {soon.day}, 1990")
    long_ago.store(f"Flight on {soon:%B} {soon.day}")
    long_ago.store("Call the bank tomorrow")
    insights = memory.list_insights()
    assert sorted(i.sources[0].content.split()[0] for i in insights) == ["Dentist", "Ferry", "Mira's"]
    memory.accept(insights[0].id)
    assert [m.id for m in memory.list_lanes("working")] == [insights[0].sources[0].id]
    assert kinds(memory) == ["upcoming"] * 2
