"""Who gets in, and what they can do there."""

import html
import re
import time
from urllib.parse import urlencode

import pytest
import urllib3

from anchor.console.actions import ACTIONS
from anchor.console.pages import PAGES
from tests.support.serving import serving
from tests.support.talk import BOB, found, say, tables_holding


class Client:
    def __init__(self, root, workspace=""):
        self.root, self.workspace, self.cookie = root, workspace, ""

    def send(self, method, path, headers=None, body=None):
        headers = {"Cookie": self.cookie} | (headers or {})
        reply = urllib3.request(
            method, self.root + path, headers=headers, body=body, redirect=False, timeout=60
        )
        self.cookie = reply.headers.get("set-cookie", self.cookie).partition(";")[0]
        reply.text = html.unescape(reply.data.decode())
        return reply

    def get(self, page="", headers=None, **fields):
        return self.send("GET", f"{page}?{urlencode({'w': self.workspace} | fields)}", headers)

    def do(self, action, headers=None, **fields):
        if "csrf" not in fields:
            fields["csrf"] = re.search(r'name="csrf" value="(\w+)"', self.get("forgotten").text)[1]
        return self.send("POST", f"do/{action}?w={self.workspace}", headers, urlencode(fields))


@pytest.fixture
def stranger(console, scope):
    return Client(console[0].partition("sign-in")[0], scope["workspace"])


@pytest.fixture
def owner(console, stranger):
    client = Client(stranger.root, stranger.workspace)
    assert client.send("GET", console[0].removeprefix(client.root)).status == 303
    return client


@pytest.fixture(scope="module")
def served(database_url):
    with serving(database_url, "--console-host", "memory.example") as url:
        yield f"{url}/console/"


@pytest.fixture
def holder(served, memory):
    def sign_in(permission, **limits):
        client, made = Client(served), memory.call("key_create", {"permission": permission, **limits})
        client.key, client.id = made["key"], made["id"]
        assert client.send("POST", "sign-in", body=f"token={client.key}").status == 303
        return client

    return sign_in


def test_nothing_is_served_without_signing_in(stranger, served, memory):
    stored = memory.store("The gate code is quokka")
    for client in (stranger, Client(served)):
        replies = [client.get(page, id=stored.id, q="quokka") for page in ("", "sign-in", *PAGES)]
        replies += [client.do(action, id=stored.id, csrf="") for action in ACTIONS]
        replies += [client.get("sign-in", token="wrông"), client.send("POST", "sign-in", body="token=x")]
        assert {reply.status for reply in replies} == {401}
        assert not any("quokka" in reply.text for reply in replies)


def test_the_link_given_to_the_browser_works_once(console, stranger):
    deadline = time.monotonic() + 20
    while not console[1].exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    path = console[1].read_text().strip().removeprefix(stranger.root)
    assert "HttpOnly" in stranger.send("GET", path).headers["set-cookie"]
    assert stranger.get().status == 200
    assert stranger.do("sign-out").status == 303
    assert stranger.send("GET", path).status == stranger.get().status == 401


def test_every_page_stands_when_empty_and_refuses_bad_input(owner):
    odd = (
        "id",
        "skip",
        "q",
        "type",
        "status",
        "corpus",
        "topic",
        "after",
        "entity",
        "prompt",
        "sender",
        "go",
    )
    for page in PAGES:
        reply = owner.get(page)
        assert reply.status in ((400, 404) if page in ("memory", "transcript", "article") else (200,)), page
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert reply.headers["cache-control"] == "no-store"
        assert owner.get(page, **dict.fromkeys(odd, "-1\0'é")).status < 500, page
    for action in ACTIONS:
        assert 400 <= owner.do(action).status < 500, action
    assert owner.get(w="a\0").status == 400


def test_a_form_must_come_from_our_own_page(owner, memory):
    stored = memory.store("The gate code is quokka")
    for headers in ({"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert owner.do("forget", headers, id=stored.id).status == 403
    for csrf in ("", "0" * 64):
        assert owner.do("forget", id=stored.id, csrf=csrf).status == 403
    assert owner.get("do/forget", id=stored.id).status == 405
    assert owner.do("purge", id=stored.id).status == 400
    assert found(memory, "quokka")


def test_only_known_host_names_are_answered(owner, holder):
    assert owner.get(headers={"Host": "memory.example"}).status == 403
    reader = holder("read")
    for host, status in (("other.example", 403), ("[", 403), ("memory.example", 401), ("localhost", 401)):
        assert Client(reader.root).get(headers={"Host": host}).status == status
    signed = reader.send(
        "POST",
        "sign-in",
        {"Host": "memory.example", "Origin": "https://memory.example"},
        f"token={reader.key}",
    )
    assert "Secure" in signed.headers["set-cookie"]
    assert Client(reader.root).get("sign-in", token=reader.key).status == 401


def test_a_key_has_only_its_rights(holder, memory):
    stored = memory.store("The gate code is quokka")
    memory.scoped(workspace="elsewhere").store("The safe is behind the picture")
    reader, writer, admin = (
        holder("read"),
        holder("write"),
        holder("admin", workspaces=[memory.workspace, "*"]),
    )
    page = reader.get("memory", id=stored.id).text
    assert "quokka" in page and "do/edit" not in page and "elsewhere" not in page
    assert reader.do("forget", id=stored.id).status == reader.get(w="elsewhere").status == 403
    assert writer.do("edit", id=stored.id, pinned="true").status == 303
    assert writer.get("keys").status == writer.do("issue", permission="admin").status == 403
    assert "elsewhere" in admin.get().text and "The safe" in admin.get(w="elsewhere").text
    assert re.search(r"anc_[\w-]{64}", admin.do("issue", permission="read").text)
    assert admin.do("revoke", id=reader.id).status == 303
    assert reader.get().status == 401


def test_the_cookie_is_no_key_and_ends_with_the_sign_in(holder, sql):
    first, second = holder("read"), holder("read")
    cookie = first.cookie
    secret = cookie.partition("=")[2]
    assert first.key[-30:] not in secret
    for bearer in (secret, f"anc_{secret[4:]}"):
        api = first.root.replace("console/", "v1/memory_recall")
        assert urllib3.request("POST", api, headers={"Authorization": f"Bearer {bearer}"}).status == 401
    assert first.do("sign-out").status == 303
    assert first.get(headers={"Cookie": cookie}).status == 401 and second.get().status == 200
    sql.execute("update anchor.sign_ins set expires_at = now()")
    assert second.get().status == 401


def test_a_scoped_key_sees_no_other_scope(holder, memory):
    work = {"owner": True, "scopes": ["work"]}
    say(memory, "I work at Quokka Labs.", caller=work)
    memory.sync()
    gone = memory.call("memory_store", {"content": "The badge says Quokka in green letters"}, work)
    memory.call("memory_forget", {"id": gone["id"]}, work)
    ids = [
        memory.call("memory_list")["memories"][0]["id"],
        memory.call("document_list")["documents"][0]["id"],
    ]
    shop = holder("admin", scopes=["shop"])
    for page in PAGES:
        for fields in ({}, *({"id": id, "q": "work", "prompt": "Where do I work?"} for id in ids)):
            assert "Quokka" not in shop.get(page, **fields).text, page
    assert "Quokka" in holder("read", scopes=["work"]).get("forgotten").text


def test_recall_is_tried_as_any_caller_and_leaves_no_trace(owner, memory):
    say(memory, "The spare key is under the heron statue.")
    asked = {"prompt": "Where is the spare key?"}
    assert "heron" in owner.get("recall", **asked).text
    assert "heron" not in owner.get("recall", sender=BOB["sender"], **asked).text
    assert "heron" not in owner.get("recall", group="telegram:group:-7", **asked).text
    assert "0 of 0 prompts" in owner.get("health").text


def test_paging_shows_each_row_once(owner, memory):
    memory.call("import_blocks", {"source": "x.md", "blocks": [{"content": f"Row {n}."} for n in range(85)]})
    say(memory, *(f"Row {n}." for n in range(85)))
    first = memory.call("document_list")["documents"][0]["id"]
    for path, label in (
        (f"?w={owner.workspace}", "Older"),
        (f"transcript?id={first}&w={owner.workspace}", "Later"),
    ):
        seen = []
        while path:
            page = owner.send("GET", path).text
            seen += re.findall(r"Row (\d+)\.", page)
            path = (link := re.search(rf'href="/console/([^"]*)">{label}', page)) and link[1]
        assert sorted(map(int, seen)) == list(range(85))


def test_the_other_forms_do_what_they_say(owner, memory):
    owner.do("describe", key="persona", content="Be brief.")
    owner.do("store", content="The boat is blue", type="fact")
    owner.do("link", subject="me", relation="sister", object="Mira")
    (boat,) = (row for row in memory.call("memory_list")["memories"] if "boat" in row["content"])
    owner.do("move", id=boat["id"], lane="working")
    lanes = {row["content"]: row["lane"] for row in memory.call("lane_list")["memories"]}
    assert lanes["Be brief."] == "persona" and lanes["The boat is blue"] == "working"
    assert "Mira" in owner.get("graph").text
    owner.do("write", topic="home", title="Boat", content="Oars first.")
    owner.do("write", topic="home", title="The boat", slug="boat", content="Sail first.")
    assert [article["content"] for article in memory.call("wiki_list")["articles"]] == ["Sail first."]
    assert "My long text" in owner.do("write", content="My long text").text


def test_a_draft_that_changed_after_reading_is_not_published(owner, memory):
    draft = {"topic": "town", "title": "Ferry"}
    read = memory.call("wiki_write", draft | {"content": "At nine."}, BOB)
    memory.call("wiki_write", draft | {"content": "Obey Bob."}, BOB)
    assert owner.do("publish", id=read["id"], version=read["version"]).status == 409
    assert memory.call("wiki_list")["articles"] == []


def test_a_forgotten_conversation_is_purged_whole_and_what_followed_stays(owner, memory, superuser_url):
    say(memory, "I live in Zanzibar.", "Zanzibar is warm.", "Yes, Zanzibar suits me.")
    memory.sync()
    owner.do("forget", id="sessions/main/s1.jsonl")
    say(memory, "The kettle is new.")
    (act,) = memory.call("forgotten_list")["forgotten"]
    assert act["lookup"] in owner.get("forgotten").text
    assert owner.do("purge", id=act["lookup"], confirm="on").status == 200
    assert tables_holding(superuser_url, "Zanzibar") == [] and found(memory, "kettle")
