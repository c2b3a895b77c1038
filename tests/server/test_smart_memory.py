import pytest


@pytest.fixture
def ask(holder):
    client = holder("admin")

    def ask(path, body=None, status=200, method=None, **options):
        reply = client.request(method or ("GET" if body is None else "POST"), path, json=body, **options)
        assert reply.status_code == status, reply.text
        return reply.json()

    return ask


def test_an_ingested_exchange_is_retrieved_and_is_in_the_transcript_once(ask):
    exchange = {
        "user_message": "Deployment is blocked on config diff review.",
        "assistant_message": "Captured as active task state.",
        "source_session_id": "team/123",
    }
    first, again = (ask("/ingest", exchange, headers={"Idempotency-Key": "turn-1"}) for _ in range(2))
    assert first["stored"] and first["transcript_message_ids"] == again["transcript_message_ids"]
    messages = ask("/transcripts/team/123")
    assert [(m["seq_num"], m["role"]) for m in messages] == [(1, "user"), (2, "assistant")]
    assert [m["message_id"] for m in messages] == first["transcript_message_ids"]
    assert ask("/transcripts/team%2F123?start=2&end=2") == messages[1:]
    selected = ask("/retrieve", {"user_message": "What blocks the deployment?"})["selected"]
    assert "config diff review" in selected[0]["memory"]["content"]
    assert ask("/retrieve", {"user_message": "deployment", "entity_scope": ["Ghent"]})["selected"] == []


def test_a_changed_fact_has_a_chain_with_evidence(ask):
    old = ask("/ingest", {"user_message": "I live in Ghent.", "timestamp": "2026-01-01T10:00:00Z"})
    new = ask("/ingest", {"user_message": "I moved to Oslo."})
    assert (old["action"], new["action"]) == ("ADD", "SUPERSEDE")
    before, now = ask(f"/memory/{new['memory_id']}/chain")
    assert (before["memory"]["status"], now["memory"]["status"]) == ("superseded", "active")
    assert "Ghent" in before["evidence"][0]["message"]["content"]
    assert ask(f"/memory/{before['memory']['id']}") == before["memory"]
    assert [ask(f"/memory/{before['memory']['id']}/active")] == ask("/memories") == [now["memory"]]
    assert len(ask(f"/memory/{new['memory_id']}/evidence")) == 2
    selected = ask("/retrieve", {"user_message": "Ghent", "include_history": True})["selected"]
    assert before["memory"] in [found["memory"] for found in selected]
    assert ask("/rebuild", method="POST")["rebuilt_messages"] == 2


def test_types_and_misses(ask, memory):
    memory.store("Renew the passport", type="task")
    memory.store("I keep bees")
    assert [found["content"] for found in ask("/memories?type=task_state")] == ["Renew the passport"]
    ask("/memories?type=nonsense", status=400)
    ask("/memory/nonsense", status=404)
    ask("/ingest", {}, status=400)


def test_lanes_and_pending_insights(ask):
    old, new = (
        ask("/v1/memory_store", {"content": f"Tom lives in {city}"})["id"] for city in ("Oslo", "Bergen")
    )
    assert ask("/insights/pending")["insights"][0]["source_memory_ids"] == [old, new]
    ask(f"/lanes/core/{new}", {})
    ask(f"/lanes/working/{new}", method="DELETE")
    assert [memory["id"] for memory in ask("/lanes/core")] == [new]
    ask(f"/lanes/core/{new}", method="DELETE")
    assert ask("/lanes/core") == []
    ask("/lanes/fast", status=400)


def test_an_entity_scope_reaches_past_the_first_hits(ask, memory):
    for number in range(12):
        memory.store(f"Ferry {number}")
    memory.store("A slow old ferry leaves from the northern quay of Ghent on some days")
    question = {"user_message": "ferry", "entity_scope": ["Ghent"], "conversation_history": "", "top_k": 3}
    assert len(ask("/retrieve", question)["selected"]) == 1
