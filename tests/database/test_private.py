import os
import signal
import stat
import subprocess
import sys

import pytest

from anchor.database import REVISION, PrivateDatabase, open_database
from anchor.database.binaries import MAJOR, fetch_postgres
from anchor.errors import AnchorError
from tests.support.postgres import TESTED_MAJOR

PROGRAM = """
import sys
from anchor.database import open_database
with open_database() as database:
    print(database.fetch_value("select anchor._revision() || ' ' || pg_postmaster_start_time()"))
print(sorted({"alembic", "rattler", "sqlalchemy", "filelock"} & set(sys.modules)))
"""


def run_programs(count, home):
    environment = os.environ | {"ANCHOR_HOME": str(home)}
    programs = [
        subprocess.Popen([sys.executable, "-c", PROGRAM], stdout=subprocess.PIPE, text=True, env=environment)
        for _ in range(count)
    ]
    return [program.communicate()[0].splitlines() for program in programs]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Too long for a socket path, oddly named, and inside a folder that only its owner may enter."""
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    home = closed / ("é, 'long' %s " * 9).strip()
    yield home
    PrivateDatabase(home).stop()


@pytest.fixture(scope="module")
def first_answers(home):
    return run_programs(3, home)


@pytest.fixture
def database(home, first_answers):
    with PrivateDatabase(home) as database:
        yield database


def server_pid(database):
    return int((database.cluster.data / "postmaster.pid").read_text().split()[0])


def test_simultaneous_first_uses_share_one_migrated_server_that_outlives_them(first_answers, database):
    (answer,) = {lines[0] for lines in first_answers}
    assert answer.startswith(f"{REVISION} ")
    assert database.cluster.is_running()


def test_a_warm_call_loads_no_heavy_library(database, home):
    database.fetch_value("select 1")
    assert run_programs(1, home)[0][1] == "[]"


def test_it_is_durable_closed_and_unprivileged(database, home):
    settings = {"fsync": "on", "listen_addresses": "", "server_encoding": "UTF8", "is_superuser": "off"}
    assert {name: database.fetch_value("select current_setting(%s)", [name]) for name in settings} == settings
    for folder in (home.parent, home, database.cluster.folder, database.cluster.data):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert database.cluster.data.stat().st_uid != 0


def test_case_folds_in_every_script(database):
    assert database.fetch_value("select lower('ÄЖΩԱ') || to_tsvector('simple', 'ЖУК')::text") == "äжωա'жук':1"


@pytest.mark.skipif(TESTED_MAJOR != MAJOR, reason="only the pinned version comes with pgvector")
def test_pgvector_is_there(database):
    assert database.fetch_value("select anchor.vector_dims('[1,2]'::anchor.vector)") == 2


def test_pg_variables_cannot_redirect_it(database, monkeypatch, tmp_path):
    stray = {"PGHOST": str(tmp_path), "PGPORT": "1", "PGUSER": "x", "PGSSLMODE": "require", "PGOPTIONS": "-x"}
    for name, value in stray.items():
        monkeypatch.setenv(name, value)
    assert database.fetch_value("select current_user") == "anchor"
    command, environment = database.psql_command()
    assert subprocess.check_output([*command, "-XAtc", "select current_user"], env=environment) == b"anchor\n"


def test_the_log_holds_no_statement_or_value(database):
    with pytest.raises(AnchorError):
        database.fetch_value("select /* my diary */ %s::text::integer", ["my diagnosis"])
    database.stop()
    assert "my dia" not in database.cluster.log.read_text()


def test_an_open_pool_recovers_from_kill_9_with_its_commits(database):
    database.fetch_value("create table public.kept as select 'safe' as word")
    os.kill(server_pid(database), signal.SIGKILL)
    for _ in database.cluster._attempts("die"):
        if not database.cluster.is_running():
            break
    assert database.fetch_value("select word from public.kept") == "safe"


def test_lock_files_from_before_a_reboot_do_not_block_it(database):
    database.fetch_value("select 1")
    data = database.cluster.data
    left = {path: path.read_bytes() for path in (data / "postmaster.pid", data / ".s.PGSQL.5432.lock")}
    assert database.stop()
    assert not database.stop()
    as_server = {"user": data.stat().st_uid} if os.geteuid() == 0 else {}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **as_server) as heir_of_the_pid:
        for path, content in left.items():
            path.write_bytes(b"%d\n%s" % (heir_of_the_pid.pid, content.partition(b"\n")[2]))
        assert not database.stop()
        assert database.fetch_value("select 1") == 1
        assert heir_of_the_pid.poll() is None


def test_a_server_that_cannot_start_says_why(database):
    database.stop()
    control = database.cluster.data / "global/pg_control"
    aside = control.rename(control.with_name("aside"))
    try:
        with pytest.raises(AnchorError, match=r"could not start.*pg_control"):
            database.fetch_value("select 1")
    finally:
        aside.rename(control)


def test_wrong_programs_or_home_are_named(monkeypatch, tmp_path):
    monkeypatch.setenv("ANCHOR_POSTGRES_BIN", str(tmp_path))
    with pytest.raises(AnchorError, match="ANCHOR_POSTGRES_BIN"):
        open_database().fetch_value("select 1")
    (tmp_path / "file").touch()
    with pytest.raises(AnchorError, match="ANCHOR_HOME"):
        PrivateDatabase(tmp_path / "file").fetch_value("select 1")


def test_a_cache_that_cannot_be_written_names_its_variable(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr(os, "geteuid", lambda: 1000)  # root has a cache elsewhere
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(AnchorError, match="XDG_CACHE_HOME"):
        fetch_postgres(MAJOR)
