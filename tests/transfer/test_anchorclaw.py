import hashlib
import json
import uuid
from pathlib import Path

import psycopg
import pytest

from tests.support.talk import found, mentions, say
from tests.transfer.life import rows


@pytest.fixture
def claw(empty_database_url):
    with psycopg.connect(empty_database_url) as connection:
        connection.execute(Path(__file__).with_name("anchorclaw.sql").read_text())
    return empty_database_url


def test_memories_come_with_history_and_the_deleted_stay_gone(run, memory, claw):
    run("import", claw, "--from", "home")
    kia, fiat = memory.history("car")
    assert (kia.id, kia.title) == (str(uuid.UUID(hashlib.md5(b"car").hexdigest())), None)
    assert (kia.type, kia.tags, kia.importance, kia.version) == ("fact", ["wheels"], 80, 2)
    assert (fiat.content, fiat.valid_from.month, fiat.valid_until.month) == ("I drive a Fiat", 1, 3)
    assert all(found(memory, word) for word in ("tyres", "figs", "saga", "bike", "shed"))
    assert not found(memory, "boat till")
    assert memory.search("boat", include_history=True)
    assert "hunter2" not in json.dumps(rows(memory))

    say(memory, "I keep bees in Ghent.", at="2026-01-02T00:00:00Z")
    memory.call("import_blocks", {"source": "MEMORY.md", "blocks": [{"content": "I keep bees in Ghent"}]})
    assert not mentions(memory, "bees")
    assert not memory.search("wasps", include_history=True)


def test_a_second_import_brings_only_what_changed(run, memory, claw):
    run("import", claw, "--from", "home")
    memory.forget("car", purge=True)
    with psycopg.connect(claw) as connection:
        connection.execute("update memory_items set status = 'deleted' where content like '%tyres'")
        connection.execute("drop table memory_daily_entries")
    assert " 0 stored" in run("import", claw, "--from", "home").stdout
    assert not found(memory, "Kia tyres")
    assert "Fiat" not in json.dumps(rows(memory))


def test_refusals_name_the_cure_and_no_password(run, claw, database_url):
    secret = "s3cret-word"
    assert "agent shop" in run("import", claw, code=1).stderr
    assert "not in database" in run("import", database_url, code=1).stderr
    for url in (claw.replace("anchor@", f"nobody:{secret}@"), f"postgres:/ana:{secret}@/x"):
        assert secret not in run("--json", "import", url, code=3).output
