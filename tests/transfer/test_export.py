import json
import random

import pytest

from anchor.importing import Report
from anchor.transfer.archive import export_lines, import_export
from tests.support.talk import BOB, found, mentions, refusal, say, tables_holding
from tests.transfer.life import answers, live, rows


@pytest.fixture
def save(tmp_path):
    def save(memory):
        with (tmp_path / "export.jsonl").open("wb") as file:
            export_lines(memory, file)
        return tmp_path / "export.jsonl"

    return save


def load(memory, path):
    import_export(memory, path, report := Report())
    return report


def test_every_table_is_exported_or_declared_left_out(sql):
    tables = {name for (name,) in sql.execute("select tablename from pg_tables where schemaname = 'anchor'")}
    declared = {name for (name,) in sql.execute("select name from anchor._tables()")}
    assert tables - declared == set(), "add it to sql/functions/85_transfer/_tables.sql"


def test_an_export_imports_without_loss_and_only_once(memory, other, save):
    live(memory)
    before = rows(memory)
    assert load(other, save(memory)).stored == sum(row["table"] == "entries" for row in before)
    after = rows(other)

    def comparable(lines, audit):
        kept = (line for line in lines if (line["table"] == "audit") == audit)
        return sorted(json.dumps(line["row"] | ({"id": 0} if audit else {})) for line in kept)

    assert comparable(after, False) == comparable(before, False)
    assert all(row in comparable(after, True) for row in comparable(before, True))
    assert answers(other) == answers(memory)
    assert (load(other, save(memory)).stored, load(memory, save(memory)).stored) == (0, 0)
    assert (rows(other), rows(memory)) == (after, before)
    assert other.rebuild().added == 0
    assert other.restore(next(r["row"]["id"] for r in after if r["row"].get("content") == "I keep bees")) == 1


@pytest.mark.parametrize("purge", [False, True])
def test_an_old_export_revives_nothing(memory, save, purge):
    live(memory)
    path = save(memory)
    for lookup in ("car", "home", "wiki/garden/figs.md"):
        memory.forget(lookup, purge=purge)
    load(memory, path)
    memory.rebuild()
    assert not any(mentions(memory, word) for word in ("Kia", "Fiat", "Oslo", "Ghent", "April"))
    assert not purge or not any(word in json.dumps(rows(memory)) for word in ("Kia", "Fiat", "Oslo", "April"))


def test_what_the_target_purged_does_not_come_in_under_other_ids(memory, other, save, superuser_url):
    say(memory, "I am allergic to numbats.", "Noted.", "The ferry is late")
    memory.sync()
    memory.store("Wombat on Friday")
    for text in ("I am allergic to numbats.", "Wombat on Friday"):
        other.forget(other.store(text).id, purge=True)
    load(other, save(memory))
    memory.forget(everything=True, purge=True)
    assert tables_holding(superuser_url, "numbat") + tables_holding(superuser_url, "wombat") == []
    assert found(other, "ferry")


def test_a_memory_derived_from_what_the_target_forgot_stays_out(memory, other, save):
    say(memory, "I live in Ghent. I am allergic to walnuts.")
    memory.sync()
    other.forget(other.store("Lives in Ghent these days").id)
    load(other, save(memory))
    assert not mentions(other, "Ghent")
    assert found(other, "walnuts", "memory")


def test_a_later_export_brings_revisions_and_forgettings(memory, other, save):
    live(memory)
    load(other, save(memory))
    say(other, "The kayak is here")
    say(memory, "The canoe is there")
    memory.store("I drive a Volvo", canonical_key="car")
    memory.store("I drive a Saab", canonical_key="car")
    memory.forget("home", purge=True)
    load(other, save(memory))
    assert [v.content[10:] for v in other.history("car")] == ["Saab", "Volvo", "Kia", "Fiat"]
    assert "Oslo" not in json.dumps(rows(other))
    assert [word in other.get("sessions/main/s1.jsonl").text for word in ("kayak", "canoe")] == [True, True]


def test_the_later_of_two_keyed_facts_wins_and_a_purge_reaches_both(memory, other, save):
    memory.store("I drive a Trabant", canonical_key="car")
    other.store("I drive a Kia", canonical_key="car")
    for _ in range(2):
        load(other, save(memory))
    assert [v.content for v in other.history("car")] == ["I drive a Kia", "I drive a Trabant"]
    other.forget("car", purge=True)
    assert "Trabant" not in json.dumps(rows(other))
    load(other, save(memory))
    assert not mentions(other, "Trabant")


def test_anothers_retention_erases_nothing_here(memory, other, save):
    say(other, "The ferry is late", at="2020-01-01T00:00:00Z")
    memory.call("set_retention", {"transcriptDays": 1})
    load(other, save(memory))
    assert other.call("set_retention") == {"expired": 0}


@pytest.mark.parametrize("seed", range(3))
def test_two_workspaces_that_swap_exports_agree_and_keep_forgetting(memory, other, save, seed):
    rng, forgotten = random.Random(seed), set()
    for step in range(40):
        here, there = rng.sample([memory, other], 2)
        listed, roll = here.call("memory_list")["memories"], rng.random()
        if roll < 0.5:
            here.store(f"zq{step:03}x", canonical_key=rng.choice([None, "k1", "k2"]))
        elif roll < 0.75 and listed:
            target = rng.choice(listed)
            here.forget(target["id"], purge=rng.random() < 0.5)
            forgotten.add(target["content"])
        else:
            load(there, save(here))
    for here, there in [(memory, other), (other, memory)] * 2:
        load(there, save(here))
    held = [{m["content"] for m in each.call("memory_list")["memories"]} for each in (memory, other)]
    assert held[0] == held[1]
    assert not held[0] & forgotten


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:-1], "cut off"),
        (lambda lines: lines[:2] + lines[3:], "added or removed"),
        (lambda lines: [*lines[:-2], lines[-2][:20], lines[-1]], "not JSON"),
        (lambda lines: [lines[0].replace('"version": 1', '"version": 2'), *lines[1:]], "newer Anchor"),
        (lambda lines: [line.replace('"audit"', '"keys"') for line in lines], "no table"),
    ],
)
def test_a_damaged_export_imports_nothing(memory, other, save, damage, message):
    memory.store("I keep bees")
    path = save(memory)
    path.write_text("\n".join(damage(path.read_text().splitlines())))
    assert message in refusal(load, other, path).message
    assert rows(other) == []


def test_only_the_owner_exports_and_imports(memory, save):
    memory.store("I keep bees")
    assert refusal(load, memory.as_caller(BOB), save(memory)).code == "forbidden"
    assert refusal(save, memory.as_caller(BOB)).code == "forbidden"


def test_the_commands(run, memory, tmp_path):
    live(memory)
    say(memory, "Climbing out", session="../../../out")
    memory.sync()
    run("export", path := tmp_path / "all.jsonl")
    assert path.stat().st_mode & 0o777 == 0o600
    assert run("export").stdout.splitlines()[1:] == path.read_text().splitlines()[1:]
    assert " 0 stored" in run("import", path).stdout
    run("export", "--markdown", folder := tmp_path / "readable")
    texts = {file.relative_to(folder).as_posix(): file.read_text() for file in tmp_path.rglob("*.md")}
    assert "Kia" in texts["memories.md"]
    assert "Bob (telegram:222, not the owner)" in texts["sessions/main/team.md"]
    assert "Climbing" in texts["sessions/main/_../_../_../out.md"]
    assert not any(word in text for text in texts.values() for word in ("bees", "Fiat"))
