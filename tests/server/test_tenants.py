"""Real logins with passwords, directly and through PgBouncer."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

import anchor
from tests.support import pgbouncer
from tests.support.postgres import Server
from tests.support.talk import found, refusal, say
from tools.sources import GRANTS, ROOT

pytestmark = pytest.mark.database
PASSWORDS = {"acme": "acme-password", "bolt": "bolt-password"}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """The set-up of docs/tenants.md. Gives the server, its port and the database's name."""
    port = pgbouncer.free_port()
    server = Server(tmp_path_factory.mktemp("tenants"), listen_addresses="127.0.0.1", port=str(port))
    server.start()
    try:
        name = server.create_loaded_database()
        server.administer("create role anchor_tenants")
        for login, password in PASSWORDS.items():
            server.administer(f"create role {login} login password '{password}' in role anchor_tenants")
        with psycopg.connect(server.url(name), autocommit=True) as owner:
            for _ in range(2):
                owner.execute("select anchor.admit_tenants('anchor_tenants')")
        yield server, port, name
    finally:
        server.stop()


@pytest.fixture(scope="module", params=["direct", "pgbouncer"])
def url(request, shared):
    _, port, name = shared

    def at(port):
        return lambda login: f"postgresql://{login}:{PASSWORDS[login]}@127.0.0.1:{port}/{name}"

    if request.param == "direct":
        yield at(port)
    elif not pgbouncer.PROGRAM:
        pytest.skip("PgBouncer is not installed: apt-get install pgbouncer")
    else:
        with pgbouncer.pgbouncer(port, PASSWORDS) as pooled:
            yield at(pooled)


@pytest.fixture(scope="module")
def acme(shared):
    """Acme's memory, with the ids that another tenant could work out."""
    server, _, name = shared
    with anchor.connect(server.url(name, "acme"), user="acme", workspace="home") as memory:
        say(memory, *["gate code 4412"] * 200)
        memory.store("gate code 4412", canonical_key="gate")
        memory.call("key_create", {"permission": "read"})
        server.administer("analyze", name)
        with psycopg.connect(server.url(name, "acme")) as connection:
            connection.execute("select anchor.use_scope('acme', 'home')")
            ids = connection.execute("select anchor._user(), anchor._workspace()").fetchone()
        yield memory, *ids


@pytest.fixture
def bolt(url, acme):
    """Bolt in a transaction whose settings name Acme's workspace."""
    with psycopg.connect(
        url("bolt"), prepare_threshold=None, cursor_factory=psycopg.ClientCursor
    ) as connection:
        claim(connection, *acme[1:])
        yield connection
        connection.rollback()


def claim(connection, user_id, workspace_id):
    connection.execute(
        "select set_config('anchor.user_id', %s::text, true), "
        "set_config('anchor.workspace_id', %s::text, true)",
        [user_id, workspace_id],
    )


def refused(connection, statement, *values):
    with pytest.raises(psycopg.Error) as caught, connection.transaction():
        connection.execute(statement, values or None)
    return caught.value.sqlstate


def tables(connection):
    query = "select 'anchor.' || tablename from pg_tables where schemaname = 'anchor'"
    return [name for (name,) in connection.execute(query)]


def test_a_tenant_has_a_whole_memory_and_calls_share_a_connection(url, shared):
    with anchor.connect(url("bolt"), user="bolt", workspace="home") as memory:

        def work(n):
            own = memory.scoped(workspace=f"{uuid.uuid4()}")
            say(own, f"locker {n}")
            own.store("I drive a Fiat", canonical_key="car")
            own.store(f"I drive Kia {n}", canonical_key="car")
            own.forget(own.store("I keep bees").id, purge=True)
            own.sync()
            assert own.status().warnings == []
            return set(found(own, "locker kia bees"))

        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(work, range(8))) == [
                {f"locker {n}", f"I drive Kia {n}"} for n in range(8)
            ]
        assert "--user bolt" in refusal(memory.scoped(user="acme").recall).message


def test_the_owner_still_reaches_every_tenant(shared, acme):
    server, _, name = shared
    with anchor.connect(server.url(name), user="acme", workspace="home") as memory:
        assert memory.get("gate").text == "gate code 4412"


@pytest.mark.parametrize(
    "preparation",
    [
        "select",
        "set local role anchor_tenants",
        "create temp table uuid (); create temp table text (); set local search_path = pg_temp",
    ],
)
def test_forged_settings_read_and_change_nothing(bolt, preparation):
    names = tables(bolt)
    bolt.execute(preparation)
    assert [name for name in names if bolt.execute(f"select from {name}").rowcount] == []
    assert [name for name in names if bolt.execute(f"delete from {name}").rowcount] == []
    assert bolt.execute("select from anchor.memories").rowcount == 0


def test_there_is_no_way_round_the_policies(bolt):
    assert refused(bolt, "select anchor.use_scope('acme', 'home')") == "AN003"
    for statement in [
        "select anchor.memory_store('x')",
        "set role acme",
        "set role anchor",
        "set session authorization acme",
        "set local row_security = off; select from anchor.entries",
        "truncate anchor.entries cascade",
        "alter table anchor.entries disable row level security",
        "select anchor.admit_tenants('bolt')",
        "select setval('anchor.document_ids', 1)",
        "create function anchor.f() returns integer return 1",
        "create trigger t before insert on anchor.entries execute function anchor._guard_audit()",
        "select from pg_statistic",
    ]:
        assert refused(bolt, statement) == "42501", statement
    assert bolt.execute("select from pg_stats where schemaname = 'anchor'").rowcount == 0
    assert (
        bolt.execute("select from pg_proc where pronamespace = 'anchor'::regnamespace and prosecdef").rowcount
        == 0
    )


def test_collisions_scans_and_estimates_tell_nothing(bolt, acme):
    estimate = (
        "explain (format json) select from anchor.entries, generate_series(1, 999999) where content = %s"
    )
    common, absent = (bolt.execute(estimate, [text]).fetchone()[0][0] for text in ("gate code 4412", "no"))
    assert common["Plan"]["Plan Rows"] == absent["Plan"]["Plan Rows"]

    claim(bolt, bolt.execute("select anchor._digest('bolt')").fetchone()[0], acme[2])
    insert = "insert into anchor.entries (content, canonical_key) values ('x', %s)"
    assert refused(bolt, insert, "gate") == refused(bolt, insert, "free") == "42501"
    assert (
        refused(bolt, "insert into anchor.workspaces values (%s, anchor._user(), 'x', 'x')", acme[2])
        == "42501"
    )

    bolt.execute("set local enable_seqscan = off")
    probe = (
        "explain (analyze, costs off, timing off, summary off, buffers off) "
        "select content from anchor.entries "
        "where workspace_id between %s and %s and canonical_key = %s and forgotten_at is null"
    )
    hit, miss = (
        json.dumps(bolt.execute(probe, [acme[2], acme[2], key]).fetchall()) for key in ("gate", "free")
    )
    assert hit.replace("gate", "free") == miss


def test_before_a_scope_the_owner_lists_all_workspaces_and_a_tenant_its_own(shared, acme):
    server, _, name = shared
    for login, sees in (("anchor", True), ("acme", True), ("bolt", False)):
        with psycopg.connect(server.url(name, login)) as session:
            assert (
                ("acme", "home") in session.execute("select user_name, name from anchor.workspaces")
            ) == sees


def test_an_upgrade_admits_tenants_to_what_it_adds(shared):
    server, _, name = shared
    with psycopg.connect(server.url(name)) as owner, owner.transaction(force_rollback=True):
        owner.execute("create function anchor.added() returns integer return 1")
        owner.execute((ROOT / GRANTS).read_text())
        assert owner.execute("select has_function_privilege('acme', 'anchor.added()', 'execute')").fetchone()[
            0
        ]


def test_every_unique_key_leads_with_the_scope(sql):
    stray = sql.execute(
        "select i.indexrelid::regclass::text from pg_index i "
        "join pg_class c on c.oid = i.indrelid and c.relnamespace = 'anchor'::regnamespace "
        "join pg_attribute a on (a.attrelid, a.attnum) = (i.indrelid, i.indkey[0]) "
        "where i.indisunique and a.attname not in ('workspace_id', 'user_id')"
    )
    assert stray.fetchall() == []
