import json
import shutil
from pathlib import Path

import pytest

from anchor.importing import import_path

SAMPLES = Path(__file__).parent / "fixtures" / "openclaw"
BOB = {"sender": "telegram:222", "owner": False}
TEAM = BOB | {"group": "telegram:group:-100123"}
NOTE = "## Café\r\n- Zoë’s “usual” costs 5 €\r\n"


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def transcript(*texts, session="s1"):
    events = [{"type": "session", "version": 4, "id": session}]
    events += [
        {"type": "message", "id": f"m{number}", "message": {"role": "user", "content": text}}
        for number, text in enumerate(texts)
    ]
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def memories(memory):
    return sorted(item["content"] for item in memory.call("memory_list", {})["memories"])


def read(memory, path):
    return memory.call("memory_get", {"lookup": path})["text"]


def found(memory, query, caller=None):
    result = memory.call("memory_search", {"query": query, "corpus": "all"}, caller=caller)
    return [hit["snippet"] for hit in result["results"]]


def test_a_workspace_gives_memories_and_daily_notes(memory, tmp_path):
    write(tmp_path / "MEMORY.md", "- tea\n- DB_PASS=not-a-real-pw-0000")
    write(tmp_path / "memory/people/noor.md", "Noor likes figs")
    write(tmp_path / "memory/2026-03-01.md", "- picked oak")
    write(tmp_path / "memory/2026-03-01-shop.md", "- ordered glue")
    for name in ("AGENTS.md", "USER.md", "memory/.dreams/night.md", "notes/other.md"):
        write(tmp_path / name, "- not a memory")
    report = import_path(memory, tmp_path)
    assert (report.files, report.stored, report.masked, report.problems) == (4, 5, 1, [])
    assert memories(memory) == ["DB_PASS=[masked]", "Noor likes figs", "tea"]
    assert all(words in read(memory, "memory/2026-03-01.md") for words in ("picked oak", "ordered glue"))
    assert import_path(memory, tmp_path).stored == 0


def test_an_edited_file_adds_only_what_changed_and_nothing_forgotten(memory, tmp_path):
    file = write(tmp_path / "MEMORY.md", "- tea\n- I rent in Ghent\n")
    import_path(memory, file)
    hit = memory.call("memory_search", {"query": "Ghent"})["results"][0]
    memory.call("memory_forget", {"lookup": hit["path"]})
    text = "- figs\n- tea\n- I rent in Ghent\n"
    assert import_path(memory, write(file, text)).stored == 1
    assert memories(memory) == ["figs", "tea"]
    assert file.read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_note_reads_alike_in_any_encoding(memory, tmp_path, encoding):
    import_path(memory, write(tmp_path / "MEMORY.md", NOTE, encoding))
    [item] = memory.call("memory_list", {})["memories"]
    assert (item["title"], item["content"]) == ("Café", "Zoë’s “usual” costs 5 €")


@pytest.mark.parametrize(("name", "encoding"), [("Zoë", "cp1252"), ("Michał", "cp1250"), ("Иван", "cp1251")])
def test_a_code_page_is_refused_and_never_guessed(memory, tmp_path, name, encoding):
    report = import_path(memory, write(tmp_path / "MEMORY.md", f"- tea\n- I met {name}\n", encoding))
    assert report.stored == 0
    assert "Line 2 is not UTF-8" in report.problems[0]


def test_a_note_of_too_many_lines_is_refused(memory, tmp_path):
    report = import_path(memory, write(tmp_path / "MEMORY.md", "- a\n" * 250_001))
    assert "250,000 lines" in report.problems[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_transcript_saved_on_windows(memory, tmp_path, encoding):
    file = write(tmp_path / "s1.jsonl", transcript("Zoë\u2028is here").replace("\n", "\r\n"), encoding)
    assert import_path(memory, file).problems == []
    assert "Zoë" in read(memory, "sessions/main/s1.jsonl")


def test_the_hosts_files_import_once_and_by_products_never(memory, tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    write(tmp_path / "s1.trajectory.jsonl", transcript("trace"))
    write(tmp_path / "s1.checkpoint.1234.jsonl", transcript("copy"))
    automatic = import_path(memory, tmp_path, deleted=False)
    assert (automatic.files, automatic.stored, automatic.problems) == (4, 18, [])
    by_hand = import_path(memory, tmp_path)
    assert (by_hand.files, by_hand.stored, by_hand.skipped) == (5, 2, 18)


def test_the_session_index_gives_a_group_its_transcript(memory, tmp_path):
    shutil.copy(SAMPLES / "v4-group.jsonl", tmp_path)
    index = {"agent:main:telegram:group:-100123": {"sessionId": "18821acd-cebe-4aa7-a413-4ced24eeb3ab"}}
    write(tmp_path / "sessions.json", json.dumps(index))
    import_path(memory, tmp_path)
    assert found(memory, "hello", TEAM)
    assert not found(memory, "hello", BOB)


def test_without_the_index_only_the_owner_reads_a_group(memory):
    import_path(memory, SAMPLES / "v4-group.jsonl")
    assert [bool(found(memory, "hello", caller)) for caller in (None, TEAM, BOB)] == [True, False, False]


def test_a_broken_index_stops_its_transcripts(memory, tmp_path):
    write(tmp_path / "s1.jsonl", transcript("hello"))
    write(tmp_path / "sessions.json", '{"agent:main:')
    report = import_path(memory, tmp_path)
    assert report.stored == 0
    assert "sessions.json is not JSON" in report.problems[0]


def test_a_saved_group_conversation_does_not_become_the_owners_note(memory, tmp_path):
    head = "# Session: 2026-03-01 10:00\n\n- **Session Key**: agent:main:telegram:group:-7\n\n"
    write(tmp_path / "memory/2026-03-01-1000.md", head + "user: I quit")
    report = import_path(memory, tmp_path)
    assert report.stored == 0
    assert "group" in report.notes[0]


def test_a_state_folder_keeps_its_agents_apart(memory, tmp_path):
    write(tmp_path / "workspace/MEMORY.md", "- tea")
    write(tmp_path / "agents/main/sessions/s1.jsonl", transcript("gate code 4412"))
    write(tmp_path / "agents/shop/sessions/s2.jsonl", transcript("till code 9000", session="s2"))
    report = import_path(memory, tmp_path)
    assert report.stored == 2
    assert "--agent shop" in report.notes[0]
    assert not found(memory, "till")
    import_path(memory, tmp_path / "agents/shop/sessions")
    assert "till code" in read(memory, "sessions/shop/s2.jsonl")


def test_bad_lines_are_named_and_the_rest_is_kept(memory, tmp_path):
    header, first, second = transcript("café one", "half \\ud83d emoji \\u0000 two").encode().splitlines(True)
    torn = first[: first.index(b"\xc3") + 1] + b"\n"
    file = tmp_path / "s1.jsonl"
    file.write_bytes(header + first + torn + b"[1]\n\n" + second.replace(b"\\\\", b"\\") + first[:30])
    report = import_path(memory, file)
    assert [problem.split(": ")[0] for problem in report.problems] == [f"{file}:{line}" for line in (3, 4, 7)]
    assert all(words in read(memory, "sessions/main/s1.jsonl") for words in ("café one", "emoji", "two"))


def test_a_damaged_archive_is_reported(memory, tmp_path):
    archive = next(SAMPLES.glob("*.zst"))
    (tmp_path / archive.name).write_bytes(archive.read_bytes()[:600])
    write(tmp_path / "s1.jsonl", transcript("hello"))
    report = import_path(memory, tmp_path)
    assert report.stored == 1
    assert "cut off or damaged" in report.problems[0]


def test_many_batches_arrive_in_order(memory, tmp_path, monkeypatch):
    monkeypatch.setattr("anchor.importing._BATCH_ITEMS", 3)
    texts = [f"message{number:02}" for number in range(20)]
    assert import_path(memory, write(tmp_path / "s1.jsonl", transcript(*texts))).stored == 20
    assert [word for word in read(memory, "sessions/main/s1.jsonl").split() if word in texts] == texts


def test_links_do_not_lead_out_of_the_folder(memory, tmp_path):
    outside = write(tmp_path / "outside/diary.md", "- private")
    workspace = write(tmp_path / "workspace/memory/own.md", "- tea").parents[1]
    (workspace / "MEMORY.md").symlink_to(outside)
    (workspace / "memory/folder").symlink_to(outside.parent)
    (workspace / "sessions").symlink_to(write(tmp_path / "outside/s1.jsonl", transcript("private")).parent)
    assert len(import_path(memory, workspace).problems) == 2
    assert import_path(memory, workspace / "MEMORY.md", workspace=workspace).stored == 0
    assert not found(memory, "private")
    assert memories(memory) == ["tea"]


def test_other_files_are_refused_by_name(memory, tmp_path):
    assert "neither Markdown" in import_path(memory, write(tmp_path / "photo.png", "x")).problems[0]
    report = import_path(memory, write(tmp_path / "chat.jsonl", '{"role": "user", "content": "hi"}\n'))
    assert "not an OpenClaw transcript" in report.problems[0]
