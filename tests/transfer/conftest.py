import pytest
from click.testing import CliRunner

from anchor.cli import main


@pytest.fixture
def other(memory):
    return memory.scoped(user="bea", workspace=memory.workspace + "-other")


@pytest.fixture
def run(database_url, scope, monkeypatch):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)

    def run(*arguments, code=0):
        scoped = ["--user", scope["user"], "--workspace", scope["workspace"], *map(str, arguments)]
        done = CliRunner().invoke(main, scoped, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    return run
