import json

import psycopg
import pytest

from tests.support.talk import BOB, found, refusal, say
from tests.transfer.life import rows

OLD = [{"id": "1", "role": "user", "text": "I live in Ghent. The ferry is late.", "at": "2020-01-01T00:00Z"}]


def test_nothing_expires_by_default(memory):
    memory.retain("s1", OLD)
    memory.sync()
    assert memory.call("set_retention") == {"expired": 0}
    assert found(memory, "ferry")
    assert refusal(memory.call, "set_retention", {"transcriptDays": 1}, BOB).code == "forbidden"


def test_an_expired_message_is_gone_for_good_and_its_memory_stays(memory, run):
    memory.retain("s1", OLD)
    say(memory, "The tram is early")
    assert "Erased 1 message" in run("retention", "--transcript-days", 30, "--yes").stdout
    assert memory.retain("s1", OLD).stored == 0
    memory.rebuild()
    assert "ferry" not in json.dumps(rows(memory))
    assert "Ghent" in memory.get("home").text
    assert found(memory, "tram")
    memory.forget(session="s1", purge=True)
    assert "ghent" not in json.dumps(rows(memory)).lower()


def test_a_rebuild_keeps_a_memory_that_only_an_expired_message_still_backs(memory, sql):
    memory.retain("s1", OLD)
    say(memory, "I live in Ghent.", session="s2")
    memory.call("set_retention", {"transcriptDays": 30})
    sql.execute("update anchor.entries set content = 'Hello' where role = 'user' and content is not null")
    memory.rebuild()
    assert "Ghent" in memory.get("home").text


def test_later_sweeps_run_behind_capture_and_trim_the_audit_trail(memory, sql):
    memory.call("set_retention", {"transcriptDays": 30})
    assert memory.call("set_retention", {"auditDays": 7})["transcriptDays"] == 30
    sql.execute(
        "insert into anchor.audit (entry_id, at, action, actor) "
        "values (gen_random_uuid(), now() - interval '8 days', 'old', 'owner')"
    )
    sql.execute("update anchor.retention set swept_at = now() - interval '2 hours'")
    memory.retain("s1", OLD)
    memory.sync()
    assert not found(memory, "ferry")
    assert ("old",) not in sql.execute("select action from anchor.audit").fetchall()
    with pytest.raises(psycopg.Error, match="append-only"):
        sql.execute("delete from anchor.audit")
