import json
import socket
import subprocess
import sys

import httpx2
import pytest

from anchor.operations import OPERATIONS
from tests.support.serving import serving
from tests.support.talk import BOB, found


def anchor_command(database_url, monkeypatch, *arguments):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)
    return subprocess.run([sys.executable, "-m", "anchor", *arguments], capture_output=True, text=True)


def test_the_command_lines_key_reaches_the_command_lines_memory(http, database_url, monkeypatch):
    def run(*arguments):
        return anchor_command(database_url, monkeypatch, *arguments).stdout

    (key,) = run("key", "create", "--permission", "write").split()
    headers = {"Authorization": f"Bearer {key}"}
    assert http.post("/v1/memory_store", headers=headers, json={"content": "I drive a Kia"}).json()["created"]
    assert "I drive a Kia" in run("search", "kia")
    listed = run("key", "list")
    assert key not in listed
    run("key", "revoke", listed.split()[0])
    assert http.post("/v1/memory_recall", headers=headers).status_code == 401


def test_a_reply_is_the_wire_form(holder, memory):
    memory.store("I drive a Kia")
    assert holder().call("memory_search", {"query": "kia"}) == memory.call("memory_search", {"query": "kia"})


def test_a_write_repeated_with_its_idempotency_key_takes_effect_once(holder, memory):
    def log(client):
        headers = {"Idempotency-Key": "caf%C3%A9"}
        return client.request("POST", "/v1/memory_log", headers, json={"content": "Picked oak"}).json()

    client = holder()
    assert log(client) == log(client) != log(holder(scopes=["shop"]))
    assert len(found(client, "oak")) == 2
    memory.call("key_revoke", {"id": client.id})
    assert log(client)["error"]["code"] == "unauthorized"


def test_names_in_any_script_travel_in_headers(holder, memory):
    place = memory.scoped(workspace=f"{memory.workspace} дом/100%")
    client = holder(workspaces=["*"])
    client.call("memory_store", {"content": "I keep bees"}, BOB | {"name": "Бо 🐝"}, place.workspace)
    assert found(place, "bees") == ["[Бо 🐝 (telegram:222, not the owner)] I keep bees"]


@pytest.mark.parametrize(
    ("options", "status", "code"),
    [
        ({"content": b"{"}, 400, "invalid_input"),
        ({"content": b"[]"}, 400, "invalid_input"),
        ({"content": b'{"content": "\xff"}'}, 400, "invalid_input"),
        ({"content": b"[" * 100_000}, 400, "invalid_input"),
        ({"content": b'{"tags":' + b"[" * 600 + b"]" * 600 + b"}"}, 400, "invalid_input"),
        ({"json": {"content": "x", "workspace": "other"}}, 400, "invalid_input"),
        ({"json": {"content": "x"}, "headers": {"Anchor-Caller": "null"}}, 400, "invalid_input"),
        ({"json": {"content": "x"}, "headers": {"Anchor-Workspace": "%00"}}, 400, "invalid_input"),
        ({"json": {"content": "x"}, "headers": {"Anchor-User": "ben"}}, 403, "forbidden"),
        ({"json": {"content": "x" * 100_001}}, 413, "too_large"),
        ({"content": b" " * 1_000_001}, 413, "too_large"),
        ({"content": [b" " * 600_000] * 2}, 413, "too_large"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_gets_a_code_and_stores_nothing(holder, memory, options, status, code):
    reply = holder().request("POST", "/v1/memory_store", **options)
    assert (reply.status_code, reply.json()["error"]["code"]) == (status, code)
    assert memory.recall() == []


def test_the_first_and_last_of_times_read_back(holder):
    client = holder()
    client.call("memory_store", {"content": "zebra", "expiresAt": "9999-12-31T23:59:59-12:00"})
    message = {"id": "1", "role": "user", "text": "zebra", "at": "0001-01-01T00:00:00+12:00"}
    client.call("retain", {"session": "s1", "messages": [message]})
    assert (len(client.call("memory_list")["memories"]), len(found(client, "zebra"))) == (1, 2)


def test_every_operation_is_described_and_needs_a_key(http):
    paths = http.get("/openapi.json").json()["paths"]
    assert {path.removeprefix("/v1/") for path in paths if path.startswith("/v1/")} == set(OPERATIONS)
    for path in [*(f"/v1/{name}" for name in OPERATIONS), "/mcp"]:
        reply = http.post(path, json={})
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")


def test_metrics_need_a_live_key_and_hold_nothing_a_client_wrote(http, holder, memory):
    client = holder("read")
    client.call("memory_search", {"query": "zebra"})
    for path in ("/v1/zebra", "/transcripts/zebra"):
        client.request("GET", path)
    text = client.request("GET", "/metrics").text
    assert 'anchor_requests_total{route="/v1/memory_search",status="200"}' in text
    assert "zebra" not in text and memory.workspace not in text
    memory.call("key_revoke", {"id": client.id})
    assert client.request("GET", "/metrics").status_code == http.get("/metrics").status_code == 401


def test_each_key_has_its_own_rate_limit(database_url, holder):
    first, second = holder(), holder()
    with serving(database_url, "--rate-limit", "3/hour") as url, httpx2.Client(trust_env=False) as client:
        replies = [client.post(f"{url}/v1/memory_recall", headers=h.headers) for h in [first] * 4 + [second]]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429, 200]
    assert 0 < int(replies[3].headers["retry-after"]) <= 3601


def test_health_follows_the_database_and_does_not_name_it(http, empty_database_url):
    assert http.get("/health").json()["status"] == "ok"
    assert http.base_url.host == "127.0.0.1"
    with serving(empty_database_url) as url, httpx2.Client(base_url=url, trust_env=False) as client:
        replies = [
            client.get("/health"),
            client.post("/v1/sync", headers={"Authorization": f"Bearer anc_{'a' * 64}"}),
        ]
    assert [reply.status_code for reply in replies] == [503, 503]
    assert "test_" not in json.dumps([reply.json() for reply in replies])


def test_a_busy_port_is_explained(database_url, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = anchor_command(database_url, monkeypatch, "serve", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 3 and "Choose another" in result.stderr
