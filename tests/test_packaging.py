"""Anchor installed as users install it, and run away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tools.sources import ROOT


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree as it is now, committed or not."""
    copy = tmp_path_factory.mktemp("repository")
    ignored = shutil.ignore_patterns("__pycache__")
    for folder in ("anchor", "alembic", "sql"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=ignored)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    run(*git, "commit", "--quiet", "--message=Test")
    return copy


def wheel(repository, folder):
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}", cwd=repository)
    return next(folder.glob("*.whl"))


def git_url(repository, folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_anchor_stores_and_searches(source, repository, tmp_path):
    prefix = tmp_path / "venv"
    venv.create(prefix, symlinks=True)
    # Libraries are borrowed from this environment. Its .pth files, which lead to the checkout, are not run.
    packages = next(prefix.glob("lib/python*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(prefix / "bin/python", "-m", "pip", "install", *options, source(repository, tmp_path), cwd=tmp_path)

    away = {"cwd": tmp_path, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    location = run(prefix / "bin/python", "-c", "import anchor; print(anchor.__file__)", **away)
    assert location.startswith(str(packages))
    assert (packages / "anchor/openclaw/plugin/openclaw.plugin.json").is_file()
    run(prefix / "bin/anchor", "store", "I drive a Kia", **away)
    found = json.loads(run(prefix / "bin/anchor", "search", "what do I drive?", "--json", **away))
    assert "Kia" in found["results"][0]["snippet"]
