import pytest

from tests.support.talk import BOB, found, refusal, say, tables_holding

COOK = "What should I cook for my sister?"


def edges(memory, *args, **options):
    return {(e.source, e.relation, e.target) for e in memory.get_graph(*args, **options).edges}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mira is my sister", {("@owner", "sister", "mira")}),
        ("- **My mum:** Åse Lund", {("@owner", "mother", "åse lund")}),
        ("The user’s younger brother is called Tom.", {("@owner", "brother", "tom")}),
        (
            "My dentist Dr. Lee works at Smile",
            {("@owner", "dentist", "dr. lee"), ("dr. lee", "works at", "smile")},
        ),
        (
            "Ann is Tom's boss. Ann lives in New York.",
            {("tom", "boss", "ann"), ("ann", "lives in", "new york")},
        ),
        ("Mira is allergic to shellfish", {("mira", "allergic to", "shellfish")}),
        ("I work for Tine", {("@owner", "works at", "tine")}),
        ("Is Mira my sister? If Tom lives in Oslo, call.", set()),
        ("Mira is not my sister. Tom no longer works at Acme.", set()),
        ("Ida is my sister's friend. I called my brother Monday. She lives in Oslo.", set()),
        ("Tom's sister lives in Oslo. My wife is Italian.", set()),
    ],
)
def test_edges_are_what_a_memory_states(memory, text, expected):
    memory.store(text)
    assert edges(memory) == expected


def test_a_question_about_my_sister_finds_her_allergy(memory):
    for n in range(30):
        memory.store(f"Cook dish {n} slowly")
    memory.store("Miranda is allergic to peanuts")
    sister = memory.store("Mira is my sister")
    memory.store("Mira is allergic to shellfish")
    hits = memory.search(COOK, explain=True)
    assert len(hits) == len({hit.id for hit in hits}) == 10
    assert {"Mira is my sister", "Mira is allergic to shellfish"} <= {hit.snippet for hit in hits}
    block = memory.recall_context("new", COOK)
    assert ("shellfish" in block, "Mira is my sister" in block, "peanuts" in block) == (True, True, False)
    assert "shellfish" not in memory.recall_context("new", "What is a sister city?")
    assert found(memory, COOK, corpus="daily") == []
    memory.forget(sister.id)
    assert "shellfish" not in memory.recall_context("new", COOK)
    memory.restore(sister.id)
    assert "shellfish" in memory.recall_context("new", COOK)


def test_it_works_on_what_was_only_said(memory):
    say(memory, "Mira is my sister", session="a")
    say(memory, "Mira is allergic to shellfish", "Noted", "The tyres are worn", session="b")
    memory.sync()
    block = memory.recall_context("new", COOK)
    assert ("shellfish" in block, "tyres" in block) == (True, False)


def test_chains_aliases_and_links_by_hand(memory):
    memory.link("me", "sister", "Mira")
    memory.link("Mira", "alias", "Mimi")
    link = memory.link("Mimi", "Piano_teacher", "Odd")
    memory.store("Odd hates lilies")
    memory.store("Mimi plays chess")
    assert "lilies" in memory.recall_context("new", "Which flowers for my sister's piano teacher?")
    assert "Mimi plays chess" in found(memory, "Mira")
    assert memory.link("mimi", "piano teacher", "Odd").id == link.id
    graph = memory.get_graph("Mira", hops=1)
    assert sorted(sorted([n.name.lower(), *map(str.lower, n.aliases)]) for n in graph.nodes) == [
        ["mimi", "mira"],
        ["odd"],
        ["owner"],
    ]
    assert (len(edges(memory, "me", hops=1)), len(edges(memory, "me"))) == (1, 2)
    assert memory.call("memory_list")["memories"][0]["content"] == "The user (sister): Mira"
    assert refusal(memory.link, "@owner", "sister", "Eve").code == "invalid_input"


def test_my_means_the_caller_and_others_do_not_steer_the_owner(memory):
    memory.store("Mira is my sister", shared=True)
    memory.store("Mira keeps bees", shared=True)
    bob = memory.as_caller(BOB)
    bob.store("Eve is my sister")
    bob.store("Eve keeps goats")
    bob.link("Mira", "alias", "Eve")
    assert "goats" not in memory.recall_context("new", COOK)
    bob.forget(bob.link("Mira", "alias", "Eve").id)
    block = bob.recall_context("new", COOK)
    assert ("goats" in block, "bees" in block) == (True, False)


def test_edges_follow_edits_and_purges(memory, superuser_url):
    memory.store("Tom lives in Xanadu", canonical_key="tom")
    memory.store("Tom lives in Zembla", canonical_key="tom")
    assert edges(memory) == {("tom", "lives in", "zembla")}
    memory.forget("tom", purge=True)
    assert tables_holding(superuser_url, "zembla") == tables_holding(superuser_url, "xanadu") == []
