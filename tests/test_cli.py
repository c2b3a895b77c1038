import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from anchor.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(database_url, scope, monkeypatch):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)

    def run(line, code=0, **settings):
        before = ["--user", scope["user"], "--workspace", scope["workspace"]]
        result = CliRunner().invoke(main, [*before, *shlex.split(line)], catch_exceptions=False, **settings)
        assert result.exit_code == code, result.output
        return result

    return run


def test_store_search_get_history(run):
    path = run("store I drive a Fiat --key car").stdout.split()[-1]
    assert "version 2" in run("store 'I drive a Kia' --key car --tag a --tag b --importance 80").stdout
    assert path in run("search what do I drive").stdout
    assert "I drive a Kia" in run("recall").stdout
    assert "I drive a Kia" in run(f"get {path}").stdout
    history = run("history car").stdout
    assert history.index("Kia") < history.index("Fiat")


def test_explain_adds_the_signals(run):
    run("store I drive a Kia")
    assert len(run("search Kia --explain").stdout) > len(run("search Kia").stdout)


def test_json_is_the_wire_form_before_or_after_the_subcommand(run, memory):
    run("store I drive a Kia")
    expected = memory.call("memory_get", {"lookup": "MEMORY.md"})
    for line in (
        "--json get MEMORY.md",
        "get MEMORY.md --json",
        """call memory_get '{"lookup": "MEMORY.md"}'""",
    ):
        assert json.loads(run(line).stdout) == expected
    assert json.loads(run("restore nothing --json", 1).stdout)["error"]["code"] == "not_found"


def test_standard_input_and_masking(run):
    assert "Masked 1 credential" in run("store - --key db", input="café\nDB_PASS=not-a-real-pw-0000\n").stdout
    assert "café\nDB_PASS=[masked]" in run("get db").stdout


def test_log_and_reading_on(run):
    run("log picked oak --date 2026-03-01")
    citation = run("log ordered glue --date 2026-03-01").stdout.split()[-1]
    assert "glue" in run(f"get {citation}").stdout
    assert "--from-line" in run("get memory/2026-03-01.md --line-count 1").stderr


def test_stored_text_cannot_command_the_terminal(run):
    run("store 'figs \x1b]0;title\x07 \x9b2J \r \u202e' --key figs")
    for line in (
        "search figs",
        "get figs",
        "history figs",
        "recall",
        "forget --query figs",
        "get figs --json",
    ):
        output = run(line, color=True).stdout
        assert "title" in output
        assert not any(sequence in output for sequence in ("\x1b]", "\x07", "\x9b", "\r", "\u202e"))


def test_forget_lists_candidates_and_can_be_undone(run):
    run("store I rent in Ghent")
    suggested = run("forget --query Ghent").stdout.rpartition("anchor ")[2]
    undo = run(suggested).stdout.rpartition("anchor ")[2]
    assert run("search Ghent").stdout == ""
    run(undo)
    assert "Ghent" in run("search Ghent").stdout


@pytest.mark.parametrize("what", ["home --purge", "--everything"])
def test_drastic_forgetting_asks_first(run, what):
    run("store I rent in Ghent --key home")
    for answer in ("", "n\n"):
        assert "--yes" in run(f"forget {what}", 1, input=answer).stderr
    run("get home")
    run(f"forget {what} --yes")
    run("get home", 1)


def test_a_moved_folder_is_relinked(run, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    run(f"store figs --workspace {old}")
    old.rename(new)
    assert "relink" in run(f"search figs --workspace {old}", 2).stderr
    run(f"relink {old} --workspace {new}")
    assert "figs" in run(f"search figs --workspace {new}/").stdout
    assert run("search figs").stdout == ""


def test_import_and_status(run, tmp_path):
    assert "Read 3 files" in run(f"import {EXAMPLES / 'workspace'}").stdout
    assert "sessions 4" in run("status").stdout
    (tmp_path / "torn.jsonl").write_text('{"type": "session"}\n{"ty')
    assert "torn.jsonl:2" in run(f"import {tmp_path}", 1).stderr


def test_an_agents_files_go_to_its_own_memory(run, scope, tmp_path, monkeypatch):
    folders = {name: tmp_path / name for name in ("main", "shop")}
    agents = [{"id": name, "workspace": str(folder)} for name, folder in folders.items()]
    (tmp_path / "openclaw.json").write_text(json.dumps({"agents": {"list": agents}}))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path))
    sessions = shutil.copytree(EXAMPLES / "workspace/sessions", tmp_path / "agents/shop/sessions")
    assert CliRunner().invoke(main, ["import", str(sessions), "--user", scope["user"]]).exit_code == 0
    for name, folder in folders.items():
        folder.mkdir()
        assert bool(run(f"search Vienna --corpus all --workspace {folder}").stdout) == (name == "shop")


def test_call_as_someone_else(run):
    run("store figs")
    output = run("""call memory_search '{"query": "figs"}' --caller '{"sender": "telegram:222"}'""").stdout
    assert json.loads(output)["results"] == []


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("store ''", 2, "content"),
        ("search figs -n 1000", 2, "100"),
        ("search figs --corpus nowhere", 2, "sessions"),
        ("search figs --workspace ''", 2, "empty"),
        ("search figs --user \udcff", 2, "printed"),
        ("forget", 2, "exactly one"),
        ("forget nothing", 1, "Nothing is stored"),
        ("restore nothing", 1, "restore"),
        ("call memory_search '{'", 2, "not JSON"),
        ("call memory_search '[]'", 2, "object"),
        ("store figs --expires-at 2030", 2, "YYYY-MM-DD"),
        ("search figs --since 20260301", 2, "YYYY-MM-DD"),
        ("serach figs", 2, "'search'"),
        ("import missing.md", 2, "missing.md"),
    ],
)
def test_a_mistake_gets_a_message(run, line, code, words):
    assert words in run(line, code).stderr


def test_json_is_the_wire_form_when_nothing_is_found(run):
    assert json.loads(run("get nothing --json", 1).stdout)["status"] == "not_found"
    assert json.loads(run("forget nothing --json", 1).stdout)["deleted"] == 0


def test_a_compressed_export_reads_back(run, scope, tmp_path):
    run("store figs")
    run(f"export {tmp_path}/all.jsonl.zst")
    assert "1 stored" in run(f"import {tmp_path}/all.jsonl.zst --workspace {scope['workspace']}-2").stdout


def test_an_export_replaces_only_an_export(run, tmp_path):
    (tmp_path / "MEMORY.md").write_text("- figs")
    run(f"export {tmp_path}/MEMORY.md", 1)
    assert (tmp_path / "MEMORY.md").read_text() == "- figs"
    for _ in range(2):
        run(f"export {tmp_path}/all.jsonl")


def test_the_wiki_lists_more_than_a_page(run, sql):
    sql.execute("select anchor.wiki_write('home', 'P' || n, 'text ' || n) from generate_series(1, 201) as n")
    assert len(run("wiki list").stdout.splitlines()) == 201


def test_a_full_disk_under_standard_output_gets_a_message(run, scope):
    command = [sys.executable, "-m", "anchor", "export", "--workspace", scope["workspace"]]
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode
    assert "Error: [Errno 28] No space left on device" in done.stderr
    assert "Traceback" not in done.stderr


def test_an_unreachable_database(run, monkeypatch, tmp_path):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", f"postgresql://ana:not-a-real-pw@/memory?host={tmp_path}")
    assert "not-a-real-pw" not in run("search figs", 3).output


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_has_help(name):
    assert CliRunner().invoke(main, [name, "--help"], catch_exceptions=False).exit_code == 0


def test_psql_opens_in_the_scope(run, scope):
    workspace = scope["workspace"] + "'; --\\"
    run(f"store figs --workspace {shlex.quote(workspace)}")
    command = [sys.executable, "-m", "anchor", "psql", "--user", "ana", "--workspace", workspace]
    path = os.pathsep.join([os.environ["ANCHOR_POSTGRES_BIN"], os.environ["PATH"]])
    query = ["-Atc", "select content from anchor.memories"]
    assert subprocess.check_output([*command, *query], text=True, env=os.environ | {"PATH": path}) == "figs\n"


def test_the_demo_answers_its_questions(anchor_home):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = subprocess.check_output([EXAMPLES / "demo.sh"], text=True, env=os.environ | {"PATH": path})
    searches = [step.partition("\n")[2] for step in output.split("$ anchor ") if step.startswith("search")]
    answers = ["walnuts", "billing-deploy rollback", "oak", "9 May", "[masked]", "Kia"]
    assert all(answer in hit for answer, hit in zip(answers, searches, strict=True))
    assert not anchor_home.exists()
