import pytest

from tests.support.talk import BOB, refusal, say


def read_all(memory, path, line_count):
    pages, start = [], 1
    while start:
        page = memory.get(path, from_line=start, line_count=line_count)
        assert len(page.text) <= 12_000
        pages.append(page.text)
        start = page.next_from
    return "\n".join(pages)


def test_both_styles_of_arguments_read_the_same_lines(memory):
    path = memory.store("\n".join(f"line {n}" for n in range(1, 301))).path
    native = memory.call("memory_get", {"lookup": path, "fromLine": 5, "lineCount": 2})
    assert native == memory.call("memory_get", {"path": path, "from": 5, "lines": 2})
    assert native == {
        "status": "ok", "text": "line 5\nline 6", "path": path,
        "from": 5, "lines": 2, "truncated": True, "nextFrom": 7,
    }  # fmt: skip
    assert memory.get(path).lines == 120
    assert (memory.get(path, from_line=999).status, memory.get(path, from_line=999).lines) == ("ok", 0)


def test_one_very_long_line_can_be_read_to_its_end(memory):
    text = "".join(f"w{n}," for n in range(12_000))
    assert read_all(memory, memory.store(text).path, 120).replace("\n", "") == text


@pytest.mark.parametrize("line_count", [1, 7, 500])
def test_paging_through_a_session_gives_every_line_once(memory, line_count):
    say(memory, *(f"m{n}a\nm{n}b" if n % 3 else f"m{n}a" for n in range(30)))
    words = [line.split()[-1] for line in read_all(memory, "sessions/main/s1.jsonl", line_count).split("\n")]
    assert words == [f"m{n}{part}" for n in range(30) for part in ("ab" if n % 3 else "a")]


def test_all_that_a_hit_prints_can_be_read(memory):
    say(memory, "Hello\nthere", "Hi", "My bike is teal", "Nice", at="2026-03-03T10:00:00Z")
    hit = memory.search("teal bike", corpus="sessions")[0]
    for lookup in (hit.citation, hit.id, hit.message_id):
        assert memory.get(lookup).text.endswith("owner] My bike is teal")
    assert memory.get(hit.path, from_line=hit.start_line, line_count=1).text.endswith("My bike is teal")
    assert memory.get(f"{hit.path}.reset.2026-03-04T00-00-00.000Z").lines == 5


@pytest.mark.parametrize("path", ["../../etc/passwd", "/etc/passwd", "sessions/main/../../x", "USER.md"])
def test_no_path_leaves_the_memory(memory, path):
    excerpt = memory.get(path)
    assert (excerpt.status, excerpt.text) == ("not_found", "")


def test_the_snapshot_keeps_its_budget_and_says_what_it_leaves_out(memory):
    memory.store("I am allergic to shellfish", importance=100)
    for n in range(60):
        memory.store(f"Recipe number {n} needs a pinch of something")
    snapshot = memory.call("memory_snapshot", {"maxChars": 1000})
    assert len(snapshot["text"]) <= 1000
    assert snapshot["shown"] + snapshot["omitted"] == 61
    assert "shellfish" in snapshot["text"]
    assert f"{snapshot['omitted']} more memories are not shown" in snapshot["text"]
    assert "not shown" not in memory.get("MEMORY.md").text


def test_a_long_memory_does_not_crowd_out_the_snapshot(memory):
    long = memory.store("essay " * 10_000, importance=100)
    memory.store("I keep bees")
    text = memory.get("MEMORY.md").text
    assert "I keep bees" in text
    assert long.path in text


def test_notes_are_appended_and_attributed(memory):
    first = memory.call("memory_log", {"content": "picked oak", "date": "2026-03-03"})
    memory.call("memory_log", {"content": "ordered glue", "date": "2026-03-03"}, BOB)
    assert memory.get(first["path"]).text == "picked oak\n[Bob (telegram:222, not the owner)] ordered glue"
    assert memory.search("oak")[0].corpus == "daily"


def test_a_get_needs_a_lookup(memory):
    assert refusal(memory.call, "memory_get", {}).code == "invalid_input"
