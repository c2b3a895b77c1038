"""Writes during an outage."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

import anchor
from anchor import doctor
from anchor.cli.operating import status_lines
from anchor.outage import spool
from tests.host.host import eventually
from tests.support.talk import BOB, found, mentions, refusal, say, tables_holding


def notes(sql):
    query = (
        "select content from anchor.entries where corpus = 'daily' and forgotten_at is null order by position"
    )
    return [content for (content,) in sql.execute(query)]


def live_texts(sql):
    return [text for (text,) in sql.execute("select content from anchor.entries where forgotten_at is null")]


def test_a_write_is_queued_masked_and_private(link, linked, memory, on_disk, anchor_home):
    link.state = "down"
    stored = linked().call("memory_store", {"content": "use DB_PASS=not-a-real-pw-0000 for staging"})
    assert stored == {"queued": True, "masked": 1}
    assert on_disk("for staging") and not on_disk("not-a-real-pw")
    assert (anchor_home / "outage").stat().st_mode & 0o777 == 0o700
    link.state = "up"
    linked().sync()
    assert found(memory, "staging") and not on_disk("for staging")


def test_a_write_keeps_its_time_and_caller(link, linked, memory, sql):
    link.state = "down"
    said = datetime(2026, 3, 3, 12, tzinfo=UTC)
    bob = linked().as_caller(BOB | {"at": said})
    bob.store("Signed the lease yesterday")
    bob.log("Lease signed")
    say(bob, "The lease is done")
    link.state = "up"
    assert len(bob.search("lease", corpus="all")) == 3
    assert sql.execute("select distinct at, audience from anchor.entries").fetchall() == [
        (said, "sender:telegram:222")
    ]
    assert "Lease signed" in memory.get("memory/2026-03-03.md").text


def test_a_write_without_a_time_is_dated_when_it_was_queued(link, linked, sql):
    link.state = "down"
    say(linked(), "Signed the lease yesterday")
    queued_by = datetime.now(UTC)
    link.state = "up"
    linked().sync()
    assert sql.execute("select max(at) from anchor.entries").fetchone()[0] < queued_by


@pytest.mark.parametrize("seed", range(3))
def test_writes_arrive_once_and_in_order(seed, link, linked, sql):
    chance, writers = random.Random(seed), [linked(), linked(), linked()]
    for number in range(40):
        link.state = chance.choice(["up", "down", "deaf"])
        chance.choice(writers).log(f"note {number}")
    link.state = "up"
    with ThreadPoolExecutor() as threads:
        list(threads.map(anchor.Memory.sync, writers))
    assert notes(sql) == [f"note {number}" for number in range(40)]


def test_a_killed_process_loses_nothing(link, linked, scope, sql):
    link.state = "down"
    script = (
        f"import anchor, os; anchor.connect({link.url!r}, **{scope}).log('first'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    link.state = "up"
    assert linked().log("second").line
    assert notes(sql) == ["first", "second"]


def test_a_lost_answer_does_not_bring_back_what_was_forgotten_meanwhile(link, linked, memory):
    away = linked()
    away.recall()
    link.state = "deaf"
    assert away.store("I rent in Ghent", canonical_key="home").queued
    assert eventually(lambda: memory.forget("home").deleted)
    link.state = "up"
    away.sync()
    assert not mentions(memory, "Ghent")


@pytest.mark.parametrize(
    "target", [{"lookup": "home"}, {"lookup": "home", "purge": True}, {"everything": True}]
)
def test_a_late_write_respects_a_forgetting_from_elsewhere(target, link, linked, memory, on_disk):
    memory.store("I rent in Ghent", canonical_key="home")
    link.state = "down"
    linked().store("I rent in Ghent")
    memory.forget(**target)
    link.state = "up"
    linked().sync()
    assert not mentions(memory, "Ghent") and not on_disk("Ghent")


def test_a_late_write_does_not_replace_a_newer_fact(link, linked, memory):
    link.state = "down"
    linked().store("I drive a Fiat", canonical_key="car")
    memory.store("I drive a Kia", canonical_key="car")
    link.state = "up"
    assert "newer fact" in linked().status().warnings[0]
    assert memory.get("car").text == "I drive a Kia"


def test_a_queued_forget_spares_what_was_said_after_it(link, linked, memory):
    link.state = "down"
    away = linked()
    away.store("I keep bees")
    assert away.forget(everything=True).queued
    away.store("I keep bees")
    say(away, "The goats are fed")
    memory.store("The hive is blue")
    link.state = "up"
    assert found(away, "hive")
    assert found(away, "bees") == ["I keep bees"] and found(away, "goats")


@pytest.mark.parametrize("target", [{"lookup": "home"}, {"sender": "telegram:111"}, {"everything": True}])
def test_a_purge_erases_queued_text_at_once(target, link, linked, on_disk, superuser_url):
    link.state = "down"
    away = linked()
    away.as_caller({"owner": True, "sender": "telegram:111"}).store(
        "I rent in Zottegem", canonical_key="home"
    )
    away.forget(**target, purge=True)
    assert not on_disk("Zottegem")
    link.state = "up"
    assert away.recall() == [] and tables_holding(superuser_url, "Zottegem") == []


def test_queued_purges_of_writers_side_by_side_each_find_their_memory(link, linked):
    link.state = "down"
    away = linked()
    at_once = away.as_caller({"owner": True, "at": datetime.now(UTC)})
    for key, text in {"home": "I rent in Zottegem", "car": "I drive a Kia"}.items():
        at_once.store(text, canonical_key=key)
        away.forget(key, purge=True)
    link.state = "up"
    assert away.status().warnings == [] and away.recall() == []


def test_what_stands_in_for_purged_text_takes_nothing_else_along(link, linked, memory):
    say(memory, "I purged the radiators", "Purged")
    memory.store("Purged")
    link.state = "down"
    away = linked()
    away.store("I rent in Zottegem", canonical_key="home")
    away.forget("home", purge=True)
    link.state = "up"
    assert away.status().warnings == []
    assert len(found(away, "purged", "sessions")) == 2 and found(away, "purged", "memory") == ["Purged"]


def test_a_purge_erases_only_what_it_names_and_may_change(link, linked, on_disk, sql):
    link.state = "down"
    away = linked()
    say(away, "The heron is back")
    say(away, "The stork is gone", session="s2")
    away.as_caller(BOB).forget(everything=True, purge=True)
    away.forget(session="s2", purge=True)
    assert not on_disk("stork")
    link.state = "up"
    assert found(away, "heron") and not found(away, "stork")
    assert live_texts(sql) == ["The heron is back"]


@pytest.mark.parametrize("is_reachable", [True, False])
def test_a_purge_by_id_erases_the_same_text_from_the_spool(is_reachable, link, linked, memory, on_disk, sql):
    away = linked()
    away.store("I rent in Zottegem")
    (hit,) = away.search("Zottegem")
    link.state = "down"
    away.store("I rent in  Zottegem")
    say(away, "Yes, I rent in Zottegem.", "The heron is back")
    if is_reachable:
        memory.forget(hit.id)
    (memory if is_reachable else away).forget(hit.id, purge=True)
    assert not on_disk("Zottegem")
    link.state = "up"
    assert found(away, "heron") and live_texts(sql) == ["The heron is back"]


def test_a_purged_key_is_not_another_audiences(link, linked, memory, sql):
    memory.store("I drive a Kia", canonical_key="car")
    link.state = "down"
    away = linked()
    away.as_caller(BOB).store("I drive a Volvo", canonical_key="car")
    away.forget("car", purge=True)
    link.state = "up"
    assert found(away, "Volvo") and live_texts(sql) == ["I drive a Volvo"]


def test_a_purge_spares_queued_facts_that_only_share_its_words(link, linked, memory):
    tea = memory.store("I like tea")
    link.state = "down"
    away = linked()
    away.as_caller(BOB).store("I like tea")
    say(away.as_caller(BOB), "I like tea. My biopsy is on the 9th", session="bob")
    say(away, "I like tea parties in Bruges")
    memory.forget(tea.id, purge=True)
    link.state = "up"
    assert found(away, "biopsy") and found(away, "Bruges") and found(away.as_caller(BOB), "tea", "memory")


def test_a_purged_message_takes_no_queued_one_along(link, linked, memory, on_disk):
    say(memory, "Heron")
    link.state = "down"
    say(linked(), "The heron is back")
    memory.forget("sessions/main/s1.jsonl#L1", purge=True)
    assert on_disk("heron is back")


def test_a_purge_that_will_be_refused_erases_nothing(link, linked, on_disk):
    link.state = "down"
    away = linked()
    away.store("I keep bees")
    away.forget("car", everything=True, purge=True)
    assert on_disk("bees")


def test_a_queued_forget_that_finds_nothing_is_reported(link, linked, memory):
    memory.store("I rent in Ghent", canonical_key="home")
    link.state = "down"
    assert linked().forget("hoem").queued
    link.state = "up"
    (warning,) = linked().status().warnings
    assert "Nothing was forgotten" in warning and "'hoem'" in warning


def test_status_in_an_outage_says_only_what_is_known(link, linked):
    link.state = "down"
    away = linked()
    away.log("Picked oak")
    queues, warning = status_lines(away.call("memory_status"))
    assert "spool 1" in queues and "Cannot connect" in warning


def test_a_refused_write_is_set_aside_reported_and_purged(link, linked, memory, on_disk):
    link.state = "down"
    away = linked()
    away.as_caller(BOB).store("The gate code is 4412", shared=True)
    kept = memory.store("The gate code is 4412")
    away.store("I keep bees")
    away.as_caller(BOB).store("I keep goats", shared=True)
    assert away.status().queues == {"spool": 3}
    link.state = "up"
    status = away.status()
    assert status.queues["setAside"] == 2 and "only the owner can share" in status.warnings[0]
    assert found(memory, "bees") and away.as_caller(BOB).status().warnings == []
    link.state = "down"
    assert away.status().queues == {"setAside": 2}
    memory.forget(kept.id, purge=True)
    assert not on_disk("is 4412") and on_disk("goats")
    assert away.spool("discard") == ({}, [])


def test_writes_for_another_database_wait_until_they_are_claimed(link, linked, memory):
    link.state = "down"
    linked().store("I keep bees")
    assert "another place" in memory.status().warnings[0] and not found(memory, "bees")
    memory.spool("retry")
    assert found(memory, "bees")


def test_the_command_line_and_doctor_tell_of_the_queue(link, monkeypatch):
    link.state = "down"
    monkeypatch.setenv("ANCHOR_DATABASE_URL", link.url)
    said = subprocess.run([sys.executable, "-m", "anchor", "forget", "car"], capture_output=True, text=True)
    assert said.stdout.startswith("Queued") and said.returncode == 0
    assert "queued writes: 1" in [check.detail for check in doctor.examine()]


def test_a_wrong_configuration_is_an_error(server, empty_database_url, anchor_home):
    for url, code in ((server.url("missing"), "configuration"), (empty_database_url, "schema_version")):
        with anchor.connect(url) as memory:
            assert refusal(memory.store, "I keep bees").code == code
    assert not (anchor_home / "outage/spool.sqlite").exists()


def test_some_writes_are_never_queued(link, linked, anchor_home):
    link.state = "down"
    away = linked()
    assert refusal(away.live().store, "I keep bees").code == "unavailable"
    assert refusal(away.as_caller({"owner": True, "incognito": True}).store, "Psst").code == "unavailable"
    assert refusal(away.call, "key_create", {"permission": "read"}).code == "unavailable"
    assert refusal(away.forget, query="bees").code == "unavailable"
    assert not (anchor_home / "outage/spool.sqlite").exists()


def test_a_full_spool_refuses_all_but_a_forget(link, linked, monkeypatch):
    monkeypatch.setattr(spool, "MAX_BYTES", 100_000)
    link.state = "down"
    away = linked()
    assert away.store("bees " * 10_000).queued
    assert "spool is full" in refusal(away.store, "goats " * 10_000).message
    assert away.forget("car").queued


def test_a_spool_that_cannot_be_written_matters_only_in_an_outage(link, linked, anchor_home):
    file = anchor_home / "outage/spool.sqlite"
    file.parent.mkdir(parents=True)
    file.touch()
    assert linked().store("I keep bees").created and file.stat().st_size == 0
    file.unlink()
    file.symlink_to("missing/folder")
    link.state = "down"
    message = refusal(linked().store, "I keep goats").message
    assert "Cannot connect" in message and "spool.sqlite" in message


def test_a_newer_spool_is_left_alone(link, linked, anchor_home):
    link.state = "down"
    linked().store("I keep bees")
    with closing(sqlite3.connect(anchor_home / "outage/spool.sqlite")) as file:
        file.execute("pragma user_version = 2")
    assert "newer Anchor" in refusal(linked().sync).message


def test_a_hang_costs_one_deadline_and_the_heartbeat_ends_it(link, linked, sql):
    away = linked(timeout_ms=2000, health_check_interval_ms=100)
    away.recall()
    link.state = "hanging"
    started = time.monotonic()
    assert all(away.log(f"note {number}").queued for number in range(10))
    assert all(refusal(away.search, "note").code == "unavailable" for _ in range(10))
    assert time.monotonic() - started < 10  # and not twenty deadlines
    link.state = "up"
    eventually(lambda: notes(sql) == [f"note {number}" for number in range(10)])


def test_a_receipt_answers_only_its_own_request(memory, sql):
    first = memory.call("memory_log", {"content": "oak"}, request_id="r1")
    assert memory.call("memory_log", {"content": "oak"}, request_id="r1") == first
    memory.call("memory_log", {"content": "glue"}, request_id="r1")
    memory.call("memory_log", {"content": "oak"}, BOB, request_id="r1")
    assert notes(sql) == ["oak", "glue", "oak"]
    key = memory.call("key_create", {"permission": "read"}, request_id="r2")["key"]
    assert refusal(memory.call, "key_create", {"permission": "read"}, request_id="r2").code == "conflict"
    assert key not in json.dumps(sql.execute("select result from anchor.receipts").fetchall())


def test_old_receipts_are_swept(sql):
    keep = "select count(anchor.keep_receipt(n::text, 'retain', '{}')) from generate_series(%s::int, %s) as n"
    sql.execute(keep, (1, 1000))
    sql.execute("update anchor.receipts set at = now() - interval '91 days'")
    sql.execute(keep, (1001, 6000))
    assert 5000 <= sql.execute("select count(*) from anchor.receipts").fetchone()[0] < 5300
