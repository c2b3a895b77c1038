import os
import subprocess
import sys

import psycopg
import pytest

import anchor
from anchor.database import REVISION, open_database
from anchor.database.migrations import head
from anchor.errors import AnchorError
from tests.support.postgres import PROGRAMS, load_sources
from tools.revision import broken_seals
from tools.sources import ROOT


def start_alembic(url, *options):
    command = [sys.executable, "-m", "alembic", "upgrade", "head", *options]
    environment = os.environ | {"ANCHOR_DATABASE_URL": url}
    return subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)


def schema(url):
    command = [PROGRAMS / "pg_dump", "--schema-only", "--exclude-table=anchor.alembic_version", url]
    lines = subprocess.check_output(command, text=True).splitlines()
    return [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]


def value(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


@pytest.fixture(scope="module")
def schema_of_sources(server):
    url = server.url(server.create_database())
    load_sources(url)
    return schema(url)


def test_two_upgrades_at_once_build_what_sql_describes(empty_database_url, schema_of_sources):
    upgrades = [start_alembic(empty_database_url) for _ in range(2)]
    assert [(upgrade.communicate(), upgrade.returncode)[1] for upgrade in upgrades] == [0, 0]
    assert schema(empty_database_url) == schema_of_sources, "run `make revision name=...`"


def test_the_offline_script_builds_the_same(empty_database_url, schema_of_sources):
    script = start_alembic("", "--sql").communicate()[0]
    psql = [PROGRAMS / "psql", "-Xq", "--set=ON_ERROR_STOP=1", empty_database_url]
    subprocess.run(psql, input=script, text=True, check=True)
    assert schema(empty_database_url) == schema_of_sources
    assert value(empty_database_url, "select version_num from anchor.alembic_version") == head()


def test_adapter_schema_and_history_agree_on_the_revision(database_url):
    assert REVISION == int(head()) == value(database_url, "select anchor._revision()")


def test_released_revisions_are_unchanged():
    assert broken_seals(ROOT / "alembic/versions") == []


def test_a_configured_database_is_migrated_only_on_request(empty_database_url):
    with anchor.connect(empty_database_url) as memory, open_database(empty_database_url) as database:
        with pytest.raises(AnchorError, match="anchor db upgrade") as caught:
            memory.store("I drive a Kia")
        assert caught.value.code == "schema_version"
        assert database.upgrade() == database.upgrade() == head()
        assert memory.store("I drive a Kia").created


def test_a_role_that_owns_only_the_schema_can_install_and_leaves_nothing_open(server):
    name = server.create_database("owner postgres")
    with open_database(server.url(name)) as database:
        with pytest.raises(AnchorError, match="permission denied"):
            database.upgrade()
        server.administer("create schema anchor authorization anchor", name)
        database.upgrade()
        assert database.fetch_value("""
            select array_agg(distinct relnamespace::regnamespace::text) from pg_class
            where relowner = 'anchor'::regrole and relnamespace <> 'pg_toast'::regnamespace
        """) == ["anchor"]
        assert not database.fetch_value("""
            select bool_or(has_function_privilege('public', oid, 'execute')) from pg_proc
            where pronamespace = 'anchor'::regnamespace
        """)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_refused(server, encoding):
    name = server.create_database(f"owner anchor template template0 encoding '{encoding}' locale 'C'")
    with open_database(server.url(name)) as database:
        with pytest.raises(AnchorError, match=f"needs a UTF8 database.*{encoding}.*createdb"):
            database.upgrade()
        assert database.fetch_value("select to_regnamespace('anchor')") is None


def test_a_newer_schema_is_left_alone(empty_database_url):
    with open_database(empty_database_url) as database:
        database.upgrade()
        database.fetch_value("update anchor.alembic_version set version_num = '9999'")
        with pytest.raises(AnchorError, match="Upgrade anchor-memory"):
            database.upgrade()
