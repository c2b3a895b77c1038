import psycopg
import pytest

import anchor
from tests.support.talk import found, mentions, refusal, say


def fill(memory):
    say(memory, "gate code 4412")
    memory.call(
        "memory_store", {"content": "gate code 1", "canonicalKey": "gate"}, {"owner": True, "session": "s1"}
    )
    memory.forget(memory.log("spare key under the pot").path)
    return memory.store("gate code 4412", canonical_key="gate")


@pytest.mark.parametrize("url", ["database_url", "superuser_url"])
@pytest.mark.parametrize("other", [{"workspace": "shop"}, {"user": "ben"}])
def test_another_scope_reads_and_changes_nothing(request, scope, url, other):
    with anchor.connect(request.getfixturevalue(url), **scope) as home:
        stored = fill(home)
        away = home.scoped(**other)
        assert not mentions(away, "4412")
        assert (away.get(stored.id).status, away.history(stored.id)) == ("not_found", [])
        assert away.forget(stored.id, purge=True).deleted == away.forget(everything=True).deleted == 0
        assert len(found(home, "4412")) == 2


def test_every_table_has_forced_security_and_hides_other_scopes(memory, sql):
    fill(memory)
    tables = sql.execute(
        "select relname, relrowsecurity and relforcerowsecurity from pg_class "
        "where relnamespace = 'anchor'::regnamespace and relkind = 'r' and relname <> 'alembic_version'"
    ).fetchall()
    assert [name for name, forced in tables if not forced] == []
    workspace_id = sql.execute("select anchor._workspace()::text").fetchone()[0]
    sql.execute(
        "select anchor.use_scope('mallory', 'x'), set_config('anchor.workspace_id', %s, false)",
        [workspace_id],
    )
    assert [name for name, _ in tables if sql.execute(f"select from anchor.{name}").rowcount] == []


def test_a_row_cannot_be_written_into_another_scope(sql):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        sql.execute("insert into anchor.entries (workspace_id, content) values (gen_random_uuid(), 'x')")


@pytest.mark.parametrize(
    "call", ["memory_search('x')", "memory_store('x')", "memory_recall()", "memory_get('x')"]
)
def test_no_scope_is_an_error_with_the_cure(database_url, call):
    with psycopg.connect(database_url) as connection, pytest.raises(psycopg.Error, match="use_scope"):
        connection.execute(f"select * from anchor.{call}")


def test_the_adapters_scope_ends_with_its_transaction(memory):
    memory.store("I keep bees")
    assert memory.database.fetch_value("select anchor._workspace()") is None


def test_a_moved_workspace_gets_its_memory_back_with_what_it_learned_since(memory):
    memory.store("I drive a Fiat", canonical_key="car")
    replay = [{"id": "1", "role": "user", "text": "I rent in Ghent"}]
    memory.retain("s1", replay)
    memory.forget("1")
    moved = memory.scoped(workspace=memory.workspace + "-moved")
    moved.retain("s1", replay)
    say(moved, "My bike is teal")
    moved.store("I drive a Kia", canonical_key="car")
    moved.forget(moved.store("I keep bees").id, purge=True)

    moved.call("relink_workspace", {"previous": memory.workspace})
    assert [v.content for v in moved.history("car")] == ["I drive a Kia", "I drive a Fiat"]
    assert (found(moved, "teal"), found(moved, "Ghent bees")) == (["My bike is teal"], [])
    assert set(memory.status().counts.values()) == {0}
    assert refusal(moved.call, "relink_workspace", {"previous": "nowhere"}).code == "not_found"
