import subprocess
import uuid

import psycopg
import pytest

import anchor
from anchor.database import open_database
from anchor.database.cluster import PROVISION
from anchor.transfer.dump import dump, restore
from tests.support.postgres import PROGRAMS
from tests.support.talk import refusal
from tests.transfer.life import answers, live


def pg_dump(url, *options):
    return subprocess.run(
        [PROGRAMS / "pg_dump", "--schema=anchor", *options, url], capture_output=True, text=True
    )


def sizes(url):
    with psycopg.connect(url) as connection:
        tables = connection.execute("select tablename from pg_tables where schemaname = 'anchor'").fetchall()
        return {t: connection.execute(f"select count(*) from anchor.{t}").fetchone() for (t,) in tables}


def test_the_ordinary_owner_dumps_and_restores_every_row(server, tmp_path):
    source, target, path = server.create_loaded_database(), server.create_database(), tmp_path / "all.dump"
    server.administer(PROVISION, target)
    with anchor.connect(server.url(source), user="ana", workspace="home") as memory:
        live(memory)
        memory.scoped(user="bea").store("I keep goats")
        memory.call("key_create", {"permission": "read"})
        if memory.database.fetch_value("select exists (select from pg_extension where extname = 'vector')"):
            memory.database.fetch_value("select anchor._create_vectors()")
        expected = answers(memory)
        unguarded = """select array(select c.relname from pg_class as c
            where c.relnamespace = 'anchor'::regnamespace and c.relrowsecurity
              and not exists (select from pg_policy as p where p.polrelid = c.oid and p.polname = 'dump'))"""
        assert memory.database.fetch_value(unguarded) == [], "a dump would miss their rows"
        dump(memory.database, path)
    assert path.stat().st_mode & 0o777 == 0o600
    with anchor.connect(server.url(target), user="ana", workspace="home") as memory:
        restore(memory.database, path)
        assert sizes(server.url(target, "postgres")) == sizes(server.url(source, "postgres"))
        assert answers(memory) == expected
        assert memory.store("I keep geese").created
        assert not memory.search("goats")
        assert refusal(restore, memory.database, path).code == "conflict"


def test_plain_pg_dump_gives_everything_or_fails(memory, database_url, server, database_name):
    memory.store("I keep axolotls")
    assert "axolotls" in pg_dump(database_url, "--enable-row-security", "--table=anchor.entries").stdout
    renamed = database_url + "&application_name=nightly"
    for form in ("--format=plain", "--inserts"):
        assert "axolotls" in pg_dump(renamed, "--enable-row-security", "--table=anchor.entries", form).stdout
    assert pg_dump(database_url, "--table=anchor.entries").returncode == 1
    reader = f"reader_{uuid.uuid4().hex[:8]}"
    server.administer(f"create role {reader} login in role pg_read_all_data")
    refused = pg_dump(server.url(database_name, reader), "--enable-row-security", "--table=anchor.entries")
    assert (refused.returncode, "axolotls" in refused.stdout) == (1, False)


def test_the_dump_policy_costs_other_plans_nothing(sql):
    sql.execute("set enable_seqscan = off")
    plan = str(sql.execute("explain select * from anchor.entries").fetchall())
    assert "Index Cond" in plan
    assert "_is_dump" not in plan


def test_a_database_without_anchor_leaves_no_dump(empty_database_url, tmp_path):
    with open_database(empty_database_url) as database, pytest.raises(anchor.AnchorError):
        dump(database, tmp_path / "all.dump")
    assert not list(tmp_path.iterdir())
