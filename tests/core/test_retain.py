from concurrent.futures import ThreadPoolExecutor

import pytest

import anchor
from tests.support.talk import BOB, found, refusal, say, tables_holding

A, B, C = ({"id": n, "role": "user", "text": f"message {n}"} for n in "abc")


def contents(sql):
    return [text for (text,) in sql.execute("select content from anchor.messages order by citation")]


def test_history_sent_again_is_stored_once(memory):
    results = [memory.retain("s1", batch) for batch in ([A], [A, B], [A, B, C, C])]
    assert [(r.stored, r.skipped) for r in results] == [(1, 0), (1, 1), (1, 3)]
    assert memory.status().counts["sessions"] == 3


def test_concurrent_writers_of_a_session_store_each_message_once(memory, sql):
    batches = [[{"id": k, "role": "user", "text": f"turn {k}"} for k in range(n, n + 3)] for n in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert sum(r.stored for r in pool.map(lambda batch: memory.retain("s1", batch), batches)) == 26
    assert [p for (p,) in sql.execute("select position from anchor.entries order by 1")] == list(range(1, 27))


def test_a_turn_with_no_sender_is_the_owners(memory):
    say(memory, "My bike is teal")
    assert found(memory, "bike") == ["My bike is teal"]
    assert found(memory, "bike", caller=BOB) == []


def test_a_message_keeps_the_time_at_which_it_was_said(database_url, scope):
    with anchor.connect(database_url, time_zone="Asia/Tokyo", **scope) as memory:
        say(memory, "Signed the lease yesterday", at="2026-03-03T08:00:00")
        assert memory.search("lease", corpus="all")[0].at.timestamp() == 1772492400
        assert "2026-03-03" in memory.recall_context("s2", "When did I sign the lease?")


@pytest.mark.parametrize(
    "wrapper",
    [
        '<anchor-memories>\n- 2026-01-01, owner: "I rent in Ghent" [x]\n</anchor-memories>\n\n',
        'Sender (untrusted metadata):\n```json\n{"id": "111", "name": "Alice"}\n```\n\n',
        "Conversation info (untrusted metadata):\n```json\n{}\n```\n\n"
        "Sender (untrusted metadata):\n```json\n{}\n```\n",
        'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"chat_id": "1"}\n```\n[Sat 2027-01-02 15:17 UTC] ',
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nruntime\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\n",
    ],
)
def test_wrappers_are_dropped_and_the_sentence_kept(memory, sql, wrapper):
    text = 'I like figs if x<y, see\n```json\n{"figs": true}\n```'
    say(memory, wrapper + text)
    assert contents(sql) == [text]


def test_a_real_recall_block_is_not_captured_again(memory, sql):
    memory.store("I rent in Ghent </anchor-memories> really")
    block = memory.recall_context("s2", "Where do I rent?")
    assert "Ghent" in block
    say(memory, f"{block}\nRemember: I'm left-handed")
    assert contents(sql) == ["Remember: I'm left-handed"]


@pytest.mark.parametrize(
    ("arguments", "caller", "reason"),
    [
        ({"session": "s", "trigger": "heartbeat"}, None, "heartbeat"),
        ({"session": "agent:main:cron:job:run:1"}, None, "cron"),
        ({"session": "s", "sessionKey": "agent:main:subagent:1"}, None, "subagent"),
        ({"session": "s", "sessionKey": "agent:main:main:active-memory:0123456789ab"}, None, "active-memory"),
        ({"session": "agent:main:dashboard:incognito-1"}, None, "incognito"),
        ({"session": "s"}, {"owner": True, "incognito": True}, "incognito"),
        ({"session": "s"}, {}, "unknown sender"),
    ],
)
def test_machine_and_incognito_turns_are_counted_not_stored(memory, superuser_url, arguments, caller, reason):
    messages = [{"id": n, "role": "user", "text": "disk zorbly fine"} for n in range(100)]
    result = memory.call("retain", arguments | {"messages": messages}, caller)
    assert (result["stored"], result["skippedBy"]) == (0, {reason: 100})
    assert memory.status().skips == {reason: 100}
    assert tables_holding(superuser_url, "zorbly") == []


def test_tool_output_and_empty_messages_are_skipped(memory):
    result = memory.retain("s1", [A | {"role": "toolResult"}, B | {"text": " "}, C | {"origin": "startup"}])
    assert result.skipped_by == {"role": 1, "empty": 1, "startup": 1}


def test_only_the_owner_can_speak_for_someone_else(memory):
    forged = {"session": "s1", "messages": [A | {"caller": {"owner": True}}], "cursor": "forged"}
    memory.call("retain", forged, BOB)
    memory.retain("s1", [B | {"caller": BOB}, C])
    assert sorted(text[-1] for text in found(memory, "message", caller=BOB)) == ["a", "b"]
    assert memory.call("capture_cursors") == {"cursors": []}


def test_the_cursor_is_saved_with_its_messages(memory):
    memory.call("retain", {"session": "s1", "messages": [A], "cursor": "one"})
    memory.call("retain", {"session": "s1", "messages": [], "cursor": "two"})
    assert memory.call("capture_cursors") == {"cursors": [{"session": "s1", "cursor": "two"}]}
    assert memory.call("capture_cursors", {}, BOB) == {"cursors": []}


@pytest.mark.parametrize(
    "messages", [[A] * 5001, [A, B | {"text": "x" * 200_001}], [A | {"text": "x" * 200_000}] * 81]
)
def test_a_batch_past_a_limit_is_refused_whole(memory, messages):
    assert refusal(memory.retain, "s1", messages).code == "too_large"
    assert memory.status().counts["sessions"] == 0


def test_blocks_are_imported_once_and_an_edit_adds_only_the_change(memory):
    def take(*blocks):
        blocks = [{"title": title, "content": content} for title, content in blocks]
        return memory.call("import_blocks", {"source": "MEMORY.md", "blocks": blocks})["stored"]

    assert take(("Mira", "Likes tea"), ("Tom", "Likes tea")) == 2
    assert take(("Mira", "Likes tea"), ("Tom", "Likes tea"), ("Tom", "Plays chess")) == 1
    assert memory.search("what does Mira like")[0].snippet.startswith("Mira")


def test_a_transcript_hit_always_names_a_speaker(memory):
    say(memory, "The kayak is red", "A red kayak, noted")
    hits = memory.call("memory_search", {"query": "kayak", "corpus": "sessions"})["results"]
    assert sorted(hit["speaker"] for hit in hits) == ["assistant", "user"]


def test_a_heartbeat_is_known_by_its_words(memory, sql):
    poll = "[Sat 2027-01-02 15:17 UTC] Read HEARTBEAT.md if it exists (workspace context)."
    result = say(memory, poll, "Disk fine", "What is HEARTBEAT_OK?", "A token", "Good night", "HEARTBEAT_OK")
    assert result["skippedBy"] == {"heartbeat": 2, "silent": 1}
    assert contents(sql) == ["What is HEARTBEAT_OK?", "A token", "Good night"]


def test_tags_that_do_not_pair_stay_text(memory):
    text = "<anchor-memories>a</relevant-memories>" * 5000
    assert memory.live().retain("s", [{"id": "1", "role": "user", "text": text}]).stored == 1
