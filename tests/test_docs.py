"""The docs' links lead somewhere, their examples run, and the generated pages are current."""

import re
import shlex
import subprocess
import sys

import click
import pytest
from markdown_it import MarkdownIt

from anchor.cli import main
from tools.reference import pages
from tools.sources import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, *languages):
    tokens = MarkdownIt().parse(page.read_text())
    return [token.content for token in tokens if token.type == "fence" and token.info in languages]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text())
    targets = [(page.parent / file if file else page, heading) for file, heading in links]
    assert [t for t in targets if not t[0].exists() or (t[1] and t[1] not in anchors(t[0]))] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_reference_pages_are_current():
    assert [path for path, text in pages().items() if (ROOT / path).read_text() != text] == [], (
        "make generated"
    )


def test_every_command_in_the_docs_exists_with_its_options():
    lines = [
        line for page in PAGES for block in examples(page, "sh", "console") for line in block.splitlines()
    ]
    commands = [
        shlex.split(line.removeprefix("$ "), comments=True)
        for line in lines
        if re.match(r"(\$ )?anchor ", line)
    ]
    assert len(commands) > 20
    for _, *words in commands:
        command, known = main, set()
        for word in [None, *words]:
            if word and hasattr(command, "get_command"):
                command = command.get_command(None, word) or command
            known |= {
                name
                for option in command.get_params(click.Context(command))
                for name in option.opts + option.secondary_opts
            }
        assert command is not main, words
        assert command.name == "psql" or {w.split("=")[0] for w in words if w.startswith("--")} <= known, (
            words
        )


def test_the_readmes_commands_work(database_url, monkeypatch):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)
    (session,) = examples(PAGES[0], "console")
    for command, shown in re.findall(r"^\$ anchor (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
        done = subprocess.run(
            [sys.executable, "-m", "anchor", *shlex.split(command)], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert all(part.strip() in done.stdout for part in re.split("[…\n]", shown))


@pytest.mark.parametrize("name", ["README.md", "docs/privacy.md"])
def test_the_python_examples_run(name, memory, database_url, monkeypatch):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)
    (example,) = examples(ROOT / name, "python")
    assert "assert" in example
    exec(example, {"memory": memory})


def test_the_readmes_sql_runs(sql):
    (example,) = examples(PAGES[0], "sql")
    results = [sql.execute(statement).fetchall() for statement in example.splitlines()]
    assert "Kia" in str(results[-1])
