import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import anchor
from anchor.cli import main
from anchor.openclaw import host_config


class OpenClaw:
    """OpenClaw's files, without the program."""

    def __init__(self, state):
        self.state, self.path, self.workspace = state, state / "openclaw.json", state / "workspace"
        self.workspace.mkdir(parents=True)
        self.write({})

    def write(self, config):
        self.path.write_text(config if isinstance(config, str) else json.dumps(config, indent=2))

    def get(self, dotted):
        return host_config.lookup(host_config.read_config(), *dotted.split("."))

    def change(self, dotted, value):
        """Edit as `openclaw config set` does, which writes the whole file anew."""
        config = node = host_config.read_config()
        *parents, last = dotted.split(".")
        for key in parents:
            node = node.setdefault(key, {})
        node[last] = value
        self.write(config)

    def anchor(self, *arguments, status=0):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def setup(self, *options, status=0):
        return self.anchor("setup", "openclaw", "--no-verify", *options, status=status)

    def memory(self, **scope):
        return anchor.connect(**scope)


@pytest.fixture
def openclaw(anchor_home, monkeypatch, database_url):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)
    return OpenClaw(Path(os.environ["HOME"]) / ".openclaw")


def contents(memory):
    return sorted(row["content"] for row in memory.call("memory_list", {})["memories"])
