import pytest

from tests.support.talk import BOB, found, refusal, say


def hits(memory, query, caller=None, **options):
    return memory.call("memory_search", {"query": query, "corpus": "all"} | options, caller)["results"]


def talk(memory, session, *turns, at=None):
    messages = [
        {"id": str(n), "role": "user", "speaker": speaker, "text": text, "at": at}
        for n, (speaker, text) in enumerate(turns)
    ]
    memory.call("retain", {"session": session, "messages": messages})


def test_an_answer_is_found_through_its_question_but_never_comes_first(memory):
    say(memory, "Hello", "What is the puppy called?", "Biscuit.", "Lovely.", "Now the tax return.", "Sure.")
    assert found(memory, "puppy", "sessions")[:2] == ["What is the puppy called?", "Biscuit."]
    assert "Sure." not in found(memory, "puppy", "sessions")


def test_the_speaker_who_is_named_comes_first(memory):
    talk(memory, "a", ("Mira Kovač", "Pottery is calming"))
    talk(memory, "b", ("Jon", "Pottery is messy, Mira"))
    assert found(memory, "What does Mira think of pottery?", "sessions")[0] == "Pottery is calming"
    assert found(memory, "What does Jon think of pottery?", "sessions")[0] == "Pottery is messy, Mira"
    assert found(memory, "What did kovac say?", "sessions")[0] == "Pottery is calming"


def test_the_assistant_comes_first_when_asked_about(memory):
    say(memory, "Any novel about whales?", "A novel about whales: Moby-Dick.")
    assert "Moby" in found(memory, "Which novel about whales did you recommend?", "sessions")[0]


def test_a_memory_beats_its_talk_however_old(memory, sql):
    say(memory, "Hi", "What colour is the bike?", "My bike is teal", "Noted: a teal bike.")
    memory.store("The user's bike is teal")
    sql.execute("update anchor.entries set at = at - interval '9 years' where corpus = 'memory'")
    assert hits(memory, "is the bike teal")[0]["corpus"] == "memory"


def test_the_newer_of_two_statements_comes_first(memory):
    say(memory, "The team drives a Kia Sportage now", session="b", at="2025-06-01T10:00:00Z")
    say(memory, "The team drives a Fiat", session="a", at="2024-06-01T10:00:00Z")
    assert "Kia" in found(memory, "what does the team drive", "sessions")[0]


def test_scores_tell_a_full_match_from_a_stray_word(memory):
    memory.store("The spare key is under the blue pot")
    (full,) = hits(memory, "spare key", explain=True)
    assert full["score"] > 0.9
    assert sum(full["signals"].values()) == pytest.approx(full["score"], abs=0.001)
    assert hits(memory, "key signatures in baroque organ music") != []
    assert hits(memory, "key signatures in baroque organ music", minScore=0.6) == []


def test_the_snippet_shows_the_matching_part(memory):
    filler = "Nothing of note happens in this sentence. " * 60
    say(memory, f"{filler}The valve code is 7731. {filler}")
    (snippet,) = found(memory, "valve code", "sessions")
    assert "The valve code is 7731." in snippet
    assert len(snippet) < 320 and snippet[0] == snippet[-1] == "…"


def test_other_audiences_move_no_score(memory):
    memory.call("memory_store", {"content": "The parcel is at the depot"}, BOB)
    memory.call("memory_store", {"content": "The depot shuts at six"}, BOB)
    before = hits(memory, "parcel depot", BOB)
    say(memory, *[f"parcel {n}" for n in range(300)])
    assert hits(memory, "parcel depot", BOB) == before


def test_filters_apply_before_the_cut(memory):
    talk(memory, "loud", *[("Jon", "kayak trip")] * 900, at="2024-05-01T12:00:00Z")
    talk(memory, "quiet", ("Mira", "a kayak"), at="2024-05-01T09:00:00Z")
    for n in range(70):
        memory.store(f"kayak trip {n}")
    memory.store("patch the kayak", type="task", tags=["shed"])
    for only in {"speaker": "mira"}, {"session": "quiet"}, {"until": "2024-05-01T10:00:00Z"}:
        assert [hit["snippet"] for hit in hits(memory, "kayak trip", **only)] == ["a kayak"]
    for only in {"type": "task"}, {"tag": "shed"}:
        assert [hit["snippet"] for hit in hits(memory, "kayak trip", **only)] == ["patch the kayak"]
    assert {hit["corpus"] for hit in hits(memory, "kayak trip", since="2025-01-01T00:00:00Z")} == {"memory"}


def test_a_long_entry_takes_one_place(memory):
    memory.store("A kayak trip. " * 7000)
    memory.store("The kayak leaks")
    assert len(hits(memory, "kayak trip")) == 2


def test_hidden_and_live_sessions_crowd_nothing_out(memory):
    say(memory, *["my kayak trip"] * 400, session="loud")
    old = [{"id": "1", "role": "user", "text": "The kayak leaks"}]
    memory.call("retain", {"session": "quiet", "sessionKey": "k", "messages": old})
    assert found(memory, "kayak trip", "sessions", {"owner": True, "visibleSessions": ["k"]}) == [
        "The kayak leaks"
    ]
    assert "leaks" in memory.recall_context("loud", "What did I say of my kayak trip?")


def test_expired_memories_crowd_nothing_out(memory, sql):
    memory.store("the kayak leaks")
    sql.execute("""
        insert into anchor.entries (content, expires_at)
        select 'kayak trip ' || n, now() - interval '1 day' from generate_series(1, 300) as n
    """)
    assert found(memory, "kayak trip") == ["the kayak leaks"]


@pytest.mark.parametrize(
    ("needle", "query"),
    [
        ("red door garden", "red door garden"),
        ("new york garden", "new york garden"),
        ("the quokka was red", "red garden quokka"),
        ("red door garden", "which garden has a red door, I wonder?"),
    ],
)
def test_pruning_keeps_a_needle(memory, sql, needle, query):
    """The budgets are scaled down with the haystack. The needle is the oldest message."""
    say(memory, "Hm", "Yes?", needle, session="old", at="2020-01-01T00:00:00Z")
    hay = ["red door", "door garden", "garden red", "new york"]
    say(memory, *hay * 400, session="hay")
    sql.execute("""set anchor.weights = '{"postings": 100, "probes": 200, "candidates": 15}'""")
    assert (needle,) in sql.execute("select snippet from anchor.memory_search(%s, 'sessions')", [query])


def test_an_overlong_query_is_refused(memory):
    assert refusal(memory.search, "word " * 3000).code == "too_large"


def test_a_quiet_speaker_a_sender_and_an_early_date_are_found_among_many(memory):
    def said(number, **fields):
        return {"id": str(number), "role": "user", "text": "The ferry leaves at noon"} | fields

    early = said(
        "early", speaker="Ana McDonald", at="2020-01-01T00:00:00Z", text="A ferry, I think, or a bus"
    )
    memory.retain("early", [early])
    memory.as_caller({"sender": "sms:7"}).retain("guest", [said("guest", text="Is a ferry any good for me?")])
    memory.retain("reply", [said("reply", role="assistant", text="Take a ferry, or walk all the way")])
    memory.retain("crowd", [said(n, speaker="Ben") for n in range(400)])

    def found(**only):
        asked = {"query": "ferry noon", "corpus": "sessions"} | only
        return [hit["messageId"] for hit in memory.call("memory_search", asked)["results"]]

    assert found(speaker="ana mcdonald") == found(asOf="2021-01-01") == ["early"]
    assert found(speaker="sms:7") == ["guest"]
    assert found(speaker="Assistant") == ["reply"]
    assert found(speaker="Ana") == found(type="fact") == []
