import json
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from anchor import AnchorError
from anchor.operations import OPERATIONS
from tests.support.talk import BOB, found, mentions, refusal, say, tables_holding

OWNER = {"owner": True}


def test_only_a_hash_is_kept(holder, superuser_url):
    client = holder(maker=holder("admin"))
    assert tables_holding(superuser_url, client.key[-30:]) == []


def test_an_altered_key_is_unknown(holder):
    client = holder()
    client.headers["Authorization"] = f"Bearer {client.key[:-1]}{'AB'[client.key[-1] == 'A']}"
    assert refusal(client.call, "memory_recall").code == "unauthorized"


@pytest.mark.parametrize("column", ["revoked_at", "expires_at"])
def test_a_key_that_the_server_knows_ends_at_once(holder, sql, column):
    client = holder()
    client.call("memory_recall")
    sql.execute(f"update anchor.keys set {column} = now() where id = %s", [client.id])
    assert refusal(client.call, "memory_recall").code == "unauthorized"


def test_permissions(holder, memory):
    stored = memory.store("I keep bees")
    reader, writer = holder("read"), holder("write")
    assert found(reader, "bees") == ["I keep bees"]
    for client, name, arguments in [
        (reader, "memory_store", {"content": "x"}),
        (reader, "memory_forget", {"id": stored.id}),
        (writer, "key_create", {"permission": "read"}),
        (writer, "key_list", {}),
    ]:
        assert refusal(client.call, name, arguments).code == "forbidden"
        assert refusal(client.call, name, arguments, OWNER | {"key": None}).code == "forbidden"


def test_a_refused_sync_starts_no_work(holder, memory, sql):
    said = [{"id": "1", "role": "user", "text": "I live in Oslo."}]
    sql.execute("select anchor.retain('s1', %s)", [json.dumps(said)])
    elsewhere = holder(maker=memory.scoped(workspace=f"{memory.workspace}-other"))
    for client in (holder("read"), elsewhere):
        assert refusal(client.call, "sync", workspace=memory.workspace).code == "forbidden"
    assert memory.status().queues["extraction"] == 1
    assert holder().call("sync")["queues"] == {}


def test_what_a_read_key_may_call_cannot_write(sql):
    volatile = sql.execute(
        "select proname from pg_proc where pronamespace = 'anchor'::regnamespace and provolatile = 'v'"
    ).fetchall()
    assert [
        name for (name,) in volatile if name in OPERATIONS and OPERATIONS[name].permission == "read"
    ] == []


def test_a_key_stays_in_its_workspaces(holder, memory):
    shop, other = (memory.scoped(workspace=f"{memory.workspace}-{name}") for name in ("shop", "other"))
    other.store("gate code quokka")
    client = holder("admin", workspaces=[memory.workspace, shop.workspace])
    client.call("memory_store", {"content": "I sell honey"}, workspace=shop.workspace)
    assert (found(shop, "honey"), found(client, "honey")) == (["I sell honey"], [])
    assert refusal(client.call, "memory_recall", workspace=other.workspace).code == "forbidden"
    assert refusal(client.call, "relink_workspace", {"previous": other.workspace}).code == "not_found"


def test_an_admin_key_makes_and_manages_nothing_wider_than_itself(holder):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    wide, admin = holder("admin"), holder("admin", scopes=["a", "b"], expiresAt=tomorrow.isoformat())
    for wider in (
        {"workspaces": ["*"]},
        {"workspaces": ["x"]},
        {"scopes": ["c"]},
        {"expiresAt": "2999-01-01"},
    ):
        assert refusal(holder, "read", admin, **wider).code == "forbidden"
    assert refusal(wide.call, "key_create", {"permission": "read"}, BOB).code == "forbidden"
    child = holder("read", admin, scopes=[])
    listed = admin.call("key_list")["keys"]
    assert [key["id"] for key in listed] == [admin.id, child.id]
    assert (listed[1]["scopes"], listed[1]["expiresAt"]) == (["a", "b"], listed[0]["expiresAt"])
    assert refusal(admin.call, "key_revoke", {"id": wide.id}).code == "not_found"


def test_a_scoped_key_cannot_touch_what_it_cannot_see(holder, memory):
    work, shop = holder(scopes=["work"]), holder(scopes=["shop"])
    open_fact = memory.store("The office opens at nine", canonical_key="hours", tags=["work"])
    secret = work.call(
        "memory_store", {"content": "gate code quokka", "canonicalKey": "gate", "tags": ["shop"]}
    )
    say(work, "the gate code is quokka")
    work.call("memory_log", {"content": "changed the gate to quokka"})

    assert mentions(work, "quokka") and mentions(memory, "quokka") and not mentions(shop, "quokka")
    assert sum(shop.call("memory_status")["counts"].values()) == 1
    assert shop.call("memory_history", {"lookup": secret["id"]})["versions"] == []
    assert "nine" in shop.call("memory_get", {"lookup": "hours"})["text"]
    assert shop.call("memory_store", {"content": "gate code quokka"})["created"]
    for key in ("gate", "hours"):
        assert shop.call("memory_store", {"content": "nothing", "canonicalKey": key})["created"]
    assert refusal(shop.call, "memory_forget", {"id": open_fact.id}).code == "forbidden"
    for target in ({"id": secret["id"]}, {"session": "s1"}, {"everything": True}):
        shop.call("memory_forget", target | {"purge": True})
    assert {"gate code quokka", "the gate code is quokka", "changed the gate to quokka"} <= set(
        found(work, "quokka")
    )
    assert found(memory, "nine") == ["The office opens at nine"]


def test_what_is_derived_keeps_its_scopes(holder, memory):
    work, shop = holder(scopes=["work"]), holder("admin", scopes=["shop"])
    say(memory, "I live in Oslo.", session="earlier")
    say(work, "I live in Ghent.", "Noted.", "My sister Mira works at Quokka Labs.")
    work.call("sync")
    (home,) = [row for row in work.call("memory_list")["memories"] if "Ghent" in row["content"]]
    assert not mentions(shop, "Ghent") and "Oslo" in memory.call("memory_snapshot")["text"]
    guesses = {"lookup": home["id"], "session": "s1", "query": "live Mira", "prompt": "Where do I live?"}
    for name, operation in OPERATIONS.items():
        required = {field for field, about in operation.input.model_fields.items() if about.is_required()}
        if operation.permission == "read" and required <= set(guesses):
            with suppress(AnchorError):
                reply = json.dumps(shop.call(name, {field: guesses[field] for field in required}))
                assert "Ghent" not in reply and "Quokka" not in reply, name
    assert refusal(shop.call, "rebuild").code == "forbidden"


def test_a_scoped_key_cannot_write_outside_its_scopes(holder):
    work, shop = holder(scopes=["work"]), holder(scopes=["shop"])
    assert refusal(work.call, "memory_recall", {}, OWNER | {"scopes": ["shop"]}).code == "forbidden"
    assert refusal(work.call, "memory_recall", {}, OWNER | {"scopes": ["work,shop"]}).code == "invalid_input"
    assert "scope" in refusal(work.call, "memory_store", {"content": "quokka", "shared": True}).message
    work.call("memory_store", {"content": "gate quokka"}, OWNER | {"scopes": []})
    callers = [OWNER | {"scopes": ["shop"]}, BOB, {"sender": "x/owner"}]
    messages = [{"id": n, "role": "user", "text": "gate quokka", "caller": c} for n, c in enumerate(callers)]
    assert work.call("retain", {"session": "s1", "messages": messages})["stored"] == 3
    assert not mentions(shop, "quokka") and not mentions(shop, "quokka", BOB)
    assert found(work, "quokka", "sessions", BOB) == ["[Bob (telegram:222, not the owner)] gate quokka"]


def test_a_row_is_read_by_those_who_hold_all_its_scopes(holder, memory):
    chance, names = random.Random(6), ["a", "b", "c", "d"]
    rows = {f"fact{n}x": chance.sample(names, chance.randint(0, 3)) for n in range(16)}
    for word, scopes in rows.items():
        memory.call("memory_store", {"content": f"zebra {word}"}, OWNER | {"scopes": scopes})
    for _ in range(5):
        held = chance.sample(names, chance.randint(1, 4))
        client, expected = holder("read", scopes=held), {w for w, s in rows.items() if set(s) <= set(held)}
        for reply in (found(client, "zebra"), client.call("memory_list"), client.call("memory_snapshot")):
            assert {word for word in rows if word in json.dumps(reply)} == expected


def test_psql_is_told_the_permissions(sql):
    with pytest.raises(psycopg.Error, match="read, write or admin"):
        sql.execute("select anchor.key_create('wrote')")
