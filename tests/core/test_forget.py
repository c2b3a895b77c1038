from datetime import UTC, datetime, timedelta

import pytest

from tests.support.talk import BOB, BOB_IN_TEAM, found, mentions, refusal, say, tables_holding

PAST = "2026-03-03T12:00:00Z"


def moment(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def turn(memory, asked, operation, arguments, reply, start):
    """A turn as the host runs it: the tool is called first, and the exchange is captured afterwards."""
    result = memory.call(operation, arguments, {"owner": True, "session": "s1", "at": moment(start + 1)})
    messages = [
        {"id": f"u{start}", "role": "user", "text": asked, "at": moment(start)},
        {"id": f"a{start}", "role": "assistant", "text": reply, "at": moment(start + 2)},
    ]
    memory.retain("s1", messages)
    return result


def test_forgetting_can_be_undone(memory):
    say(memory, "I rent in Ghent", "Ghent is lovely")
    stored = memory.store("User rents in Ghent")
    result = memory.forget(stored.path)
    assert (result.deleted, result.ids, result.withdrawn) == (1, [stored.id], 2)
    assert not mentions(memory, "Ghent")
    assert memory.forget(stored.path).deleted == 0
    assert memory.restore(stored.id) == 3
    assert len(found(memory, "Ghent")) == 3


@pytest.mark.parametrize(
    ("fact", "said", "goes"),
    [
        ("I rent in Ghent", "Hello! By the way, I rent in Ghent these days.", True),
        ("The user rents a flat in Ghent", "I rent in Ghent", True),
        ("Ana has a biopsy on the 9th", "My biopsy is on the 9th, wish me luck", True),
        ("User is vegetarian", "I am vegetarian", True),
        ("我的猫对鸡肉过敏", "我的猫对鸡肉过敏。", True),
        ("I drive a Kia", "I drive a Fiat", False),
        ("Mira is allergic to shellfish", "Tom is allergic to shellfish", False),
        ("I rent in Ghent", "The train to Ghent leaves at nine", False),
        ("User likes green tea", "I like green apples", False),
        ("I live in Ghent", "My sister lives in Ghent", False),
        ("User lives in Ghent", "Tom lives in Ghent", False),
        ("I live in Ghent", "My wife and I live in Ghent", True),
        ("My birthday is on 3 May", "My brother's birthday is on 3 May", False),
        ("My mother's birthday is on 3 May", "My brother's birthday is on 3 May", False),
        ("The gate code is 4412", "The bike lock code is 4412", False),
        ("The gate code is 4412", "The new gate code is 4412", True),
        ("My car is a Kia", "My new car is a Kia", True),
        ("Mira is allergic to shellfish", "My sister Mira is allergic to shellfish", True),
        ("I am diabetic", "Since you are diabetic, try berries", True),
        ("I am diabetic", "Diabetic cats need a vet", False),
        ("I am diabetic", "Being diabetic is hard", True),
        ("I am diabetic", "My diabetes flared up", True),
        ("I am diabetic", "My diabetic dog is old", False),
        ("I have a dog", "Is it a dog?", False),
        ("I like tea", "I like tea, honestly", True),
        ("I like tea", "I like tea parties", False),
        ("I like tea", "I don't like tea", False),
        ("I work at Initech", "I don't work at Initech anymore", True),
        ("I live in Ghent", "I live in Oslo but I visit Ghent often", False),
        ("Mira is allergic to shellfish", "I am allergic to shellfish", False),
        ("My dog Rex is afraid of thunder", "My dog Rex loves the beach", False),
        ("I like chess. I keep bees. I live in Oslo.", "I keep bees", True),
        ("Long time no see! The kayak is in the shed", "Long time no see! The tent leaks", False),
        ("Ich wohne in Bremen", "Das ist nicht weit, denn ich wohne in Bremen mit der Familie", True),
        ("Je suis enceinte", "Au fait, je suis enceinte de trois mois et je ne dors pas", True),
    ],
)
def test_only_messages_that_say_the_same_are_withdrawn(memory, fact, said, goes):
    say(memory, said)
    memory.forget(memory.store(fact).id)
    assert (memory.status().counts["sessions"] == 0) == goes


@pytest.mark.parametrize("purge", [False, True])
def test_the_turns_that_stored_and_forgot_go_however_they_were_worded(memory, purge):
    say(memory, "My bike is teal", "Nice", at=moment(-100))
    fact = {"content": "Home town: Ghent"}
    stored = turn(memory, "Gent is waar ik woon", "memory_store", fact, "Genoteerd: Gent", -60)
    say(memory, "The cat is called Miso", "Sweet", at=moment(-40))
    turn(memory, "Wis dat van Gent", "memory_forget", {"id": stored["id"], "purge": purge}, "Gent is weg", -1)
    say(memory, "The kayak is red", "Good", at=moment(30))
    assert not mentions(memory, "Gent")
    assert memory.status().counts["sessions"] == 6


@pytest.mark.parametrize("purge", [False, True])
def test_the_forgotten_stays_gone_but_can_be_stated_anew(memory, purge):
    replay = {"session": "s1", "messages": [{"id": "1", "role": "user", "text": "I rent in Ghent"}]}
    file = {"source": "MEMORY.md", "blocks": [{"title": "Home", "content": "I rent in Ghent"}]}
    memory.call("retain", replay)
    memory.call("import_blocks", file)
    memory.forget(memory.search("Ghent")[0].citation, purge=purge)

    memory.call("retain", replay)
    memory.call("import_blocks", file)
    memory.call(
        "import_blocks", {"source": "b.md", "blocks": [{"title": "New", "content": "I rent in Ghent"}]}
    )
    memory.call("import_blocks", {"source": "c.md", "blocks": [{"content": "i rent in **Ghent**."}]})
    memory.call("import_blocks", file | {"daily": "memory/2026-03-03.md"})
    say(memory, "I rent in Ghent.", "Ghent, noted", session="backlog", at=PAST)
    say(memory, "Please forget that I rent in Ghent", "Ghent is forgotten")
    assert not mentions(memory, "Ghent")

    say(memory, "I rent in Ghent")
    assert memory.store("I rent in Ghent").created
    assert len(found(memory, "Ghent")) == 2


@pytest.mark.parametrize("softly_first", [False, True])
def test_a_purge_leaves_the_text_in_no_table(memory, superuser_url, softly_first):
    say(memory, "I bank with Xanthorp Mutual", "Xanthorp, got it")
    memory.log("I bank with Xanthorp Mutual")
    memory.store("I bank with Xanthorp Savings", canonical_key="xanthorp", tags=["xanthorp"])
    stored = memory.store("I bank with Xanthorp Mutual", canonical_key="xanthorp")
    if softly_first:
        memory.forget(stored.id)
    assert tables_holding(superuser_url, "xanthorp")
    memory.database.fetch_value("do $$ begin analyze anchor.entries, anchor.audit, anchor.passages; end $$")

    result = memory.forget(stored.id, purge=True)
    assert tables_holding(superuser_url, "xanthorp") == []
    assert any("session s1" in copy for copy in result.copies)
    assert refusal(memory.restore, stored.id).code == "not_found"


@pytest.mark.parametrize("purge", [False, True])
@pytest.mark.parametrize(
    ("fact", "said", "goes"),
    [
        ("Ich wohne in Bremen", "Vergiss bitte, dass ich in Bremen wohne", True),
        ("J'habite à Gand", "Oublie que j'habite à Gand", True),
        ("Я живу в Генте", "Забудь, что я живу в Генте", True),
        ("我住在根特", "请忘记我住在根特", True),
        ("I take insulin", "I forgot to say, I take insulin", False),
        ("I take insulin", "Before I forget: I take insulin", False),
    ],
)
def test_a_request_to_forget_is_told_from_a_fact_stated_anew(memory, fact, said, goes, purge):
    memory.forget(memory.store(fact).id, purge=purge)
    say(memory, said)
    assert (memory.status().counts["sessions"] == 0) == goes


def test_copies_go_too_unless_their_keys_tell_them_apart(memory):
    memory.store("my therapist is dr quill")
    memory.forget(memory.store("My therapist is Dr Quill.").id)
    assert not mentions(memory, "Quill")
    memory.store("User is diabetic", canonical_key="health")
    memory.forget(memory.store("I am diabetic", canonical_key="condition").id)
    assert not mentions(memory, "diabetic")
    memory.store("Dark blue", canonical_key="car colour")
    memory.forget(memory.store("Dark blue", canonical_key="door colour").id)
    assert memory.get("car colour").text == "Dark blue"


def test_a_forgotten_key_can_be_restored_or_purged(memory, superuser_url):
    memory.store("I drive a Zastava", canonical_key="car")
    memory.forget("car")
    assert memory.get("car").status == "not_found"
    assert memory.restore("car") == 1
    memory.forget("car")
    assert memory.forget("car", purge=True).deleted == 1
    assert tables_holding(superuser_url, "zastava") == []


def test_a_query_lists_candidates_in_every_corpus_and_deletes_nothing(memory):
    say(memory, "The kayak is red")
    memory.log("Patched the kayak")
    memory.store("The kayak lives in the shed")
    result = memory.forget(query="kayak")
    assert (result.deleted, {c.corpus for c in result.candidates}) == (0, {"memory", "daily", "sessions"})
    assert [memory.forget(c.citation).deleted for c in result.candidates] == [1, 1, 1]
    assert not mentions(memory, "kayak")


def test_a_session_a_sender_and_the_workspace(memory):
    say(memory, "alpha one", session="s1")
    say(memory, "alpha two", session="s2")
    say(memory, "alpha three", session="team", caller=BOB_IN_TEAM)
    memory.call("memory_store", {"content": "alpha four"}, BOB)
    assert memory.forget(session="s1").deleted == 1
    assert memory.forget(sender=BOB["sender"]).deleted == 2
    say(memory, "alpha late", session="s1", at=PAST)
    say(memory, "alpha late", session="team", at=PAST, caller=BOB_IN_TEAM)
    assert found(memory, "alpha") == ["alpha two"]
    assert memory.forget(everything=True, purge=True).deleted == 6
    assert set(memory.status().counts.values()) == {0}


@pytest.mark.parametrize("how", [{"session": "s1"}, {"lookup": "sessions/main/s1.jsonl"}])
def test_a_session_takes_what_was_stored_in_it_alone(memory, how):
    memory.store("The boat is called Puffin")
    for start, fact in enumerate(["The gate code is 4412", "The boat is called Puffin", "I keep bees"], -90):
        turn(memory, "Keep that", "memory_store", {"content": fact}, "Done", start)
    turn(memory, "Log that", "memory_log", {"content": "Oiled the winch"}, "Done", -60)
    memory.call("memory_store", {"content": "I keep bees"}, {"owner": True, "session": "s2"})
    memory.forget(**how)
    assert sorted(found(memory, "gate boat bees winch")) == ["I keep bees", "The boat is called Puffin"]


@pytest.mark.parametrize("purge", [False, True])
def test_a_session_leaves_the_version_that_it_replaced(memory, purge):
    memory.store("Parked on level two", canonical_key="parking")
    for start, level in (-90, "three"), (-60, "four"):
        stored = {"content": f"Parked on level {level}", "canonicalKey": "parking"}
        turn(memory, "Keep that", "memory_store", stored, "Done", start)
    memory.forget(session="s1", purge=purge)
    assert found(memory, "parked") == []
    (hit,) = memory.call("memory_search", {"query": "parked", "includeHistory": True})["results"]
    assert hit["snippet"].startswith("Parked on level two [outdated")


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_spared_version_still_goes_with_its_own_session(memory, superuser_url, is_stored):
    if is_stored:
        memory.as_caller({"owner": True, "session": "a"}).store("I drive a Lancia", canonical_key="car")
    else:
        say(memory, "I drive a Lancia", session="a")
        memory.sync()
    memory.as_caller({"owner": True, "session": "b"}).store("I drive a Kia", canonical_key="car")
    memory.forget(session="b", purge=True)
    assert memory.search("Lancia", corpus="all", include_history=True)
    memory.forget(session="a", purge=True)
    assert tables_holding(superuser_url, "Lancia") == []


@pytest.mark.parametrize("purge", [False, True])
def test_a_message_takes_its_repeats_and_what_its_turn_stored(memory, purge):
    asked = "Hi! My biopsy is on the 9th. Thanks so much for the help."
    turn(memory, asked, "memory_store", {"content": "Biopsie: 9 May"}, "Good luck", -60)
    say(memory, "As I said, my biopsy is on the 9th", session="s2", at=PAST)
    say(memory, "The kayak is red. Thanks so much for the help.", session="s2", at=PAST)
    memory.log("Biopsy on the 9th")
    memory.forget("u-60", purge=purge)
    say(memory, "My biopsy is on the 9th", session="backlog", at=PAST)
    assert (mentions(memory, "biops"), found(memory, "biopsy 9"), len(found(memory, "kayak"))) == (
        False,
        [],
        1,
    )


@pytest.mark.parametrize(
    "shared",
    [
        "Hey Maria, great to chat again!",
        "I was really excited.",
        "I'm encountering some issues.",
        "Here's my current implementation:\n```\nfrom flask import Flask, make_response\n```",
        "const form = document.getElementById('contact-form');",
    ],
)
def test_a_message_does_not_take_those_that_share_its_small_talk_or_code(memory, shared):
    say(memory, f"{shared}\nThe red kayak leaks along the stern seam and the keel again.", at=PAST)
    say(memory, f"{shared}\nThe tent is torn.", at=PAST)
    assert memory.forget(memory.search("kayak", corpus="sessions")[0].citation).withdrawn == 0


def test_the_assistant_does_not_bring_it_back_but_may_answer_it_anew(memory):
    memory.forget(memory.store("I rent in Ghent").id)
    say(memory, "Any cafes near me?", "Since you rent in Ghent, try the one by the bridge")
    assert not mentions(memory, "Ghent")
    say(memory, "I rent in Ghent", "So you rent in Ghent")
    assert len(found(memory, "Ghent")) == 2


def test_restoring_never_overwrites_a_newer_fact(memory):
    old = memory.store("I drive a Fiat", canonical_key="car")
    memory.forget("car")
    memory.store("I drive a Kia", canonical_key="car")
    assert refusal(memory.restore, old.id).code == "conflict"
    assert memory.get("car").text == "I drive a Kia"


@pytest.mark.parametrize(
    "arguments", [{}, {"purge": True}, {"id": "a", "session": "s"}, {"path": "MEMORY.md"}]
)
def test_a_forget_must_name_one_thing(memory, arguments):
    assert refusal(memory.call, "memory_forget", arguments).code == "invalid_input"
