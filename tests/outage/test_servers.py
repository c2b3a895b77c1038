"""Servers in place of a database."""

import json
import ssl
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

import anchor
from anchor import doctor
from anchor.openclaw import host_config
from anchor.openclaw.bridge.service import METHODS, Service
from tests.support.serving import serving
from tests.support.talk import BOB, found, refusal


@pytest.fixture(scope="module")
def url(database_url):
    with serving(database_url) as url:
        yield url


def key_of(memory, permission="write"):
    return memory.call("key_create", {"permission": permission})["key"]


@contextmanager
def stand_in(status, headers=(), tls=None):
    """Something other than Anchor, such as a proxy. `asked` lists the paths that it got."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.asked.append(self.path)
            self.send_response(status)
            for header in (*headers, ("Content-Length", "0")):
                self.send_header(*header)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_the_api_works_through_a_server(url, memory):
    with anchor.connect(url, api_key=key_of(memory)) as remote:
        assert remote.store("I drive a Kia, with DB_PASS=not-a-real-pw-0000", canonical_key="car").masked == 1
        assert remote.get("car", from_line=1, line_count=1).text == memory.get("car").text
        assert remote.search("Kia") == memory.search("Kia")
        assert remote.as_caller(BOB | {"name": "Bób"}).search("Kia") == []
        assert remote.status().counts["memory"] == 1
        assert refusal(remote.scoped(workspace="another").recall).code == "forbidden"
        assert remote.forget("car").deleted == 1


def test_servers_take_turns_and_cover_for_each_other(url, memory):
    with stand_in(502) as broken, anchor.connect([broken.url, url], api_key=key_of(memory)) as remote:
        assert [remote.log(f"note {number}").queued for number in range(4)] == [None] * 4
        assert len(broken.asked) == 2
    assert memory.status().counts["daily"] == 4


def test_a_server_without_its_database_is_an_outage(link, memory):
    with serving(link.url) as url, anchor.connect(url, api_key=key_of(memory)) as remote:
        remote.store("I keep bees")
        remote.search("bees")
        link.state = "deaf"
        assert remote.log("Picked oak").queued and remote.search("bees")[0].cached
        assert refusal(remote.with_key(key_of(memory)).search, "bees").code == "unavailable"
        link.state = "up"
        remote.sync()
    assert memory.status().counts["daily"] == 1


def test_a_server_without_the_schema_is_passed_over(url, empty_database_url, memory):
    with serving(empty_database_url) as bare, anchor.connect([bare, url], api_key=key_of(memory)) as remote:
        assert [remote.log(f"note {number}").queued for number in range(2)] == [None] * 2
    assert memory.status().counts["daily"] == 2


def test_an_outage_keeps_keys_and_workspaces_apart(link, memory):
    other = memory.scoped(workspace=f"{memory.workspace}-other")
    wide, narrow = (
        memory.call("key_create", {"permission": "write", **limits})["key"]
        for limits in ({"workspaces": ["*"]}, {"scopes": ["shop"]})
    )
    with serving(link.url) as url, anchor.connect(url, api_key=wide, health_check_interval_ms=0) as remote:
        away, shop = remote.with_key(wide, other.workspace), remote.with_key(narrow)
        remote.store("I keep bees")
        remote.search("bees")
        link.state = "down"
        assert refusal(away.search, "bees").code == "unavailable"
        assert away.store("I keep goats").queued and remote.store("I keep hens").queued
        assert shop.forget(everything=True, purge=True).queued
        link.state = "up"
        for each in (remote, away, shop):
            each.sync()
    assert sorted(found(memory, "keep")) == ["I keep bees", "I keep hens"]
    assert found(other, "keep") == ["I keep goats"]


def test_a_retried_write_keeps_to_the_key_that_it_was_queued_with(url, memory):
    def key(**limits):
        return memory.call("key_create", {"permission": "write", **limits})["key"]

    memory.store("I keep bees")
    with stand_in(503) as down, anchor.connect(down.url, api_key=key(scopes=["shop"])) as shop:
        shop.forget(everything=True)
        shop.store("I keep goats")
        for other in (key(workspaces=["another"]), key_of(memory, "read"), "anc_unknown"):
            shop.with_key(other).store("I keep hens")
    with anchor.connect(url, api_key=key()) as remote:
        remote.spool("retry")
        assert remote.status().queues["setAside"] == 3
    assert sorted(found(memory, "keep")) == ["I keep bees", "I keep goats"]
    assert found(memory, "keep", caller={"owner": True, "scopes": ["work"]}) == ["I keep bees"]


def test_a_client_learns_of_a_forgetting_behind_its_server(link, memory, sql):
    memory.store("I keep bees", canonical_key="bees")
    with serving(link.url) as url, anchor.connect(url, api_key=key_of(memory)) as remote:
        assert remote.search("bees")
        sql.execute("select anchor.memory_forget('bees')")
        assert remote.call("memory_recall") == {"results": []}
        link.state = "down"
        assert refusal(remote.search, "bees").code == "unavailable"


def test_a_wrong_key_is_an_error(url, memory):
    keys = {"anc_wrong": "unauthorized", "": "configuration", key_of(memory, "read"): "forbidden"}
    for key, code in keys.items():
        with anchor.connect(url, api_key=key) as remote:
            assert refusal(remote.store, "I keep bees").code == code


def test_a_redirect_is_refused():
    with (
        stand_in(200) as elsewhere,
        stand_in(307, [("Location", elsewhere.url)]) as first,
        anchor.connect(first.url, api_key="anc_key") as remote,
    ):
        assert "redirects" in refusal(remote.store, "I keep bees").message
        assert elsewhere.asked == []


def test_an_unknown_certificate_is_an_error(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with stand_in(503, tls=tls) as server, anchor.connect(server.url, api_key="anc_key") as remote:
        assert refusal(remote.store, "I keep bees").code == "configuration" and server.asked == []
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert remote.store("I keep bees").queued and server.asked


@pytest.mark.parametrize(
    ("url", "trusted", "complaint"),
    [
        ("https://memory.invalid", "", "not a trusted origin"),
        ("https://memory.invalid:8443", "https://memory.invalid", "not a trusted origin"),
        ("https://memory.invalid.other.invalid", "https://memory.invalid", "not a trusted origin"),
        ("http://memory.invalid", "http://memory.invalid", "only over HTTPS"),
        ("https://localhost@memory.invalid", "", "no user"),
        ("https://Memory.invalid:443/anchor", "https://other.invalid, https://memory.invalid", None),
    ],
)
def test_a_remote_origin_must_be_trusted(url, trusted, complaint, monkeypatch):
    """`connect` decides this before anything is sent."""
    monkeypatch.setenv("ANCHOR_TRUSTED_ORIGIN", trusted)
    if complaint:
        assert complaint in refusal(anchor.connect, url).message
    else:
        with anchor.connect(url) as remote:
            assert remote.is_remote


def test_each_agent_has_its_own_key(url, memory, tmp_path, monkeypatch):
    names = ("main", "shop", "night-shift", "guest")
    memories = {name: memory.scoped(workspace=f"{memory.workspace}-{name}") for name in names}
    monkeypatch.setenv("ANCHOR_API_KEY_NIGHT_SHIFT", key_of(memories["night-shift"]))
    own = {"shop": key_of(memories["shop"]), "night-shift": "anc_overridden"}
    host = {"agents": {"entries": {name: {"workspace": str(tmp_path / name)} for name in names}}}
    with closing(Service({"serverUrl": url, "apiKey": key_of(memories["main"]), "apiKeys": own})) as service:
        service.follow(host)

        def ask(agent, method, **params):
            return METHODS[method](service, facts={"agentId": agent, "sessionId": "s1"}, **params)

        for name in names[:3]:
            ask(name, "tool", name="memory_store", args={"content": f"The gate code is {name}"})
            assert found(memories[name], "gate code") == [f"The gate code is {name}"]
        assert "is main" in ask("main", "snapshot") and "is main" not in ask("shop", "snapshot")
        # It has no key of its own, and the default key's workspace is the default agent's.
        assert refusal(ask, "guest", "tool", name="memory_recall", args={}).code == "forbidden"


def test_the_api_and_doctor_follow_the_plugin(url, memory, monkeypatch):
    memory.store("I keep bees")
    monkeypatch.setenv("BEE_KEY", key_of(memory))
    options = {"serverUrl": url, "apiKey": {"source": "env", "provider": "default", "id": "BEE_KEY"}}
    host_config.config_path().parent.mkdir()
    host_config.config_path().write_text(
        json.dumps({"plugins": {"entries": {"anchor": {"config": options}}}})
    )
    with anchor.connect() as remote:
        assert found(remote, "bees") == ["I keep bees"]
    assert "memory 1" in {check.name: check.detail for check in doctor.examine()}["memory of main"]
