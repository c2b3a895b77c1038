import psycopg
import pytest

from tests.support.talk import BOB, found


def trail(sql):
    return sql.execute(
        "select action, actor, before ->> 'content', after ->> 'content' from anchor.audit_trail order by id"
    ).fetchall()


def test_every_change_is_recorded_with_who_before_and_after(memory, sql):
    bob = memory.as_caller(BOB)
    stored = bob.store("Fiat", canonical_key="car")
    bob.store("Kia", canonical_key="car")
    bob.store("Kia", canonical_key="car")
    memory.forget(stored.id)
    memory.restore(stored.id)
    assert trail(sql) == [
        ("insert", "telegram:222", None, "Fiat"),
        ("update", "telegram:222", "Fiat", "Kia"),
        ("forget", "owner", "Kia", "Kia"),
        ("restore", "owner", "Kia", "Kia"),
    ]
    memory.forget(stored.id, purge=True)
    assert [(action, before, after) for action, _, before, after in trail(sql)] == [
        (action, None, None) for action in ("insert", "update", "forget", "restore", "purge")
    ]


def test_hand_edits_are_audited_versioned_and_indexed(memory, sql):
    sql.execute("insert into anchor.memories (content) values ('I keep bees')")
    assert found(memory, "bees") == ["I keep bees"]
    sql.execute("update anchor.memories set content = 'I keep goats'")
    assert (found(memory, "bees"), found(memory, "goats")) == ([], ["I keep goats"])
    assert sql.execute("select version, content from anchor.history order by 1").fetchall() == [
        (1, "I keep bees"),
        (2, "I keep goats"),
    ]
    sql.execute("delete from anchor.memories")
    assert found(memory, "goats") == []
    assert [action for action, *_ in trail(sql)] == ["insert", "update", "delete"]


def test_a_superusers_edit_with_no_scope_is_audited_and_indexed(memory, sql, superuser_url):
    stored = memory.store("I keep bees")
    with psycopg.connect(superuser_url) as root:
        root.execute("update anchor.entries set content = 'I keep goats' where id = %s", [stored.id])
    assert found(memory, "goats") == ["I keep goats"]
    assert sql.execute("select database_role from anchor.audit_trail where action = 'update'").fetchall() == [
        ("postgres",)
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "update anchor.audit set actor = 'someone'",
        "update anchor.audit set after = anchor._redacted(after)",
        "delete from anchor.audit",
        "truncate anchor.audit",
    ],
)
def test_the_trail_is_append_only(memory, sql, statement):
    memory.store("I keep bees")
    with pytest.raises(psycopg.Error, match="append-only"):
        sql.execute(statement)
