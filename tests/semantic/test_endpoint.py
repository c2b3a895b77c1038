"""An endpoint that is slow, broken or changed costs meaning, never the search."""

import time

import pytest

import anchor
from anchor.semantic import model
from anchor.server.gate import Gate
from tests.support.talk import found, refusal, say


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_environment_names_the_endpoint(database_url, scope, endpoint, pgvector, monkeypatch):
    monkeypatch.setenv("ANCHOR_EMBEDDINGS", endpoint.url + "/embeddings")
    assert "ANCHOR_EMBEDDINGS_MODEL" in refusal(anchor.connect, database_url).message
    monkeypatch.setenv("ANCHOR_EMBEDDINGS_MODEL", "scripted")
    monkeypatch.setenv("ANCHOR_EMBEDDINGS_KEY", "made-up\n")
    with anchor.connect(database_url, **scope) as memory:
        memory.store("my Kia")
        eventually(lambda: found(memory, "vehicle") == ["my Kia"])  # with no sync
    assert endpoint.keys == {"Bearer made-up"}


def test_a_hanging_endpoint_is_asked_once_then_taken_up_again(memory, endpoint, monkeypatch):
    memory.by_words().store("my Kia")
    memory.sync()
    endpoint.answering.clear()
    with monkeypatch.context() as patch:
        patch.setattr(model, "QUERY_SECONDS", 0.3)
        patch.setattr(model, "REST_SECONDS", 1)
        assert [found(memory, "kia") for _ in range(5)] == [["my Kia"]] * 5
    eventually(lambda: "kia" in endpoint.texts)
    assert endpoint.texts.count("kia") == 1
    status = memory.status()
    assert status.semantic.state == "failing"
    assert "no answer" in status.warnings[0]

    endpoint.answering.set()
    eventually(lambda: found(memory, "vehicle") == ["my Kia"])
    assert memory.status().warnings == []


def test_a_batch_that_hangs_holds_up_neither_forgetting_nor_closing(connect, endpoint, sql):
    with connect() as memory:
        memory.store("tea")
        memory.sync()
        endpoint.answering.clear()
        stored = memory.store("my Kia")
        eventually(lambda: "my Kia" in endpoint.texts)
        assert memory.forget(stored.id, purge=True).deleted == 1
    assert sql.execute("select count(*) from anchor.vectors").fetchone() == (1,)


@pytest.mark.parametrize("reply", [b"<html>", b'{"data": []}', b'{"data": [{"embedding": [NaN]}]}', b"[]"])
def test_nonsense_from_the_endpoint_shows_in_status(memory, endpoint, reply):
    endpoint.reply = reply
    memory.store("my Kia")
    memory.sync()
    assert found(memory, "kia") == ["my Kia"]
    assert memory.status().semantic.state == "failing"


def test_a_change_of_dimensions_under_the_same_name_is_followed(memory, endpoint):
    memory.by_words().store("my Kia")
    memory.sync()
    endpoint.dimensions = 128
    assert found(memory, "kia") == ["my Kia"]
    assert "dimensions" in memory.status().warnings[0]
    memory.sync()
    assert found(memory, "vehicle") == ["my Kia"]


def test_a_text_too_long_for_the_endpoint_is_embedded_by_its_start(memory, endpoint):
    endpoint.longest = 50
    for text in ("my Kia", "spaniel " * 30):
        memory.by_words().store(text)
    memory.sync()
    assert (found(memory, "vehicle"), len(found(memory, "pet"))) == (["my Kia"], 1)
    assert memory.status().semantic.state == "ready"


def test_credentials_and_speakers_stay_out_of_the_embedded_query(memory, endpoint):
    memory.retain("s", [{"id": "1", "role": "user", "speaker": "Ines", "text": "my Kia"}])
    memory.sync()
    found(memory, "Ines's vehicle DB_PASS=not-a-real-pw-0000")
    assert "vehicle" in endpoint.texts[-1]
    assert "Ines" not in endpoint.texts[-1]
    assert "not-a-real-pw" not in endpoint.texts[-1]


def test_status_tells_a_guest_nothing(memory):
    say(memory, "tea")
    assert "model" not in memory.call("memory_status", {}, {"sender": "telegram:222"})["semantic"]


def test_nothing_is_embedded_for_a_key_that_is_refused(memory, endpoint):
    memory.store("my Kia")
    memory.sync()
    key = memory.call("key_create", {"permission": "read", "workspaces": ["another"]})["key"]
    access = Gate(memory).admit(key, memory.workspace)
    assert refusal(access.call, "memory_search", {"query": "which vehicle"}).code == "forbidden"
    assert "which vehicle" not in endpoint.texts
