import pytest

from tools.lint_sql import lint
from tools.revision import HAND_WRITTEN, broken_seals, seal, write_revision
from tools.sources import read_sources

PATH = "sql/functions/10_area/greet.sql"
GOOD = """create or replace function anchor.greet() returns text
language plpgsql stable set search_path = '' as $$
declare
  v_word text := 'Héllo; RAISE';  -- Literals and comments are FREE.
begin
  raise exception 'No' using errcode = 'AN001', hint = 'Later.';
end
$$;
comment on function anchor.greet is 'Greets.';
"""


def test_the_projects_sql_keeps_the_rules():
    assert lint(read_sources()) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("begin", "BEGIN", "lower case"),
        ("  raise", "\traise", "tabs"),
        (" or replace", "", "create or replace"),
        ("function anchor.greet()", "function greet()", "schema anchor"),
        (" stable", "", "volatility"),
        (" set search_path = ''", "", "search_path"),
        ("comment on", "-- ", "comment on"),
        ("v_word", "word", "v_"),
        (", hint = 'Later.'", "", "hint"),
        ("begin\n", "begin\n" + "  null;\n" * 80, "split greet"),
        ("anchor.greet", "anchor.wave", "a file of its own name"),
        ("comment on", "create view anchor.v as select 1; comment on", "security_invoker"),
        ("comment on", "create table anchor.t (workspace_id int); comment on", "row level security"),
        ("comment on", "create extension vector; comment on", "no extension"),
        ("returns text", "returns returns text", "syntax error"),
    ],
)
def test_each_rule_is_enforced(old, new, words):
    assert lint({PATH: GOOD}) == []
    (problem,) = lint({PATH: GOOD.replace(old, new)})
    assert words in problem


def write(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def test_later_revisions_hold_changed_functions_and_what_was_written_by_hand(tmp_path):
    versions, other = tmp_path / "alembic/versions", "sql/functions/10_area/wave.sql"
    write(tmp_path, "sql/schema/10_things.sql", "create table anchor.things ();")
    write(tmp_path, "sql/99_grants.sql", "select 'grants';")
    write(tmp_path, PATH, GOOD)
    write(tmp_path, other, GOOD.replace("greet", "wave"))
    first = write_revision("initial", tmp_path)
    assert all(word in first.read_text() for word in ("things", "greet", "wave", "grants"))
    seal(versions)

    write(tmp_path, PATH, GOOD.replace("Later.", "Never."))
    write(tmp_path, other, "-- Only a remark.\n" + GOOD.replace("greet", "wave"))
    draft = write_revision("draft", tmp_path)
    draft.write_text(draft.read_text().replace(HAND_WRITTEN, HAND_WRITTEN + "drop table anchor.old;\n"))
    second = write_revision("refuse", tmp_path)

    text = second.read_text()
    assert [path.name for path in sorted(versions.glob("*.sql"))] == ["0001_initial.sql", "0002_refuse.sql"]
    assert text.index("drop table anchor.old") < text.index("Never.") < text.index("'grants'")
    assert "wave" not in text and "things" not in text
    assert 'down_revision = "0001"' in second.with_suffix(".py").read_text()
    assert write_revision("refuse", tmp_path).read_text() == text

    assert broken_seals(versions) == []
    first.write_text(first.read_text() + "\n")
    assert broken_seals(versions) == [first.name]
