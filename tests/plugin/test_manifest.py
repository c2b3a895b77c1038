import json
from pathlib import Path

import pytest

from anchor.errors import AnchorError
from anchor.openclaw import manifest
from anchor.openclaw.options import Options


def test_generated_files_are_current():
    for path, text in manifest.files().items():
        assert path.read_text() == text, "run `make generated`"


def test_the_tools_are_few_and_short():
    tools = json.loads((manifest.PLUGIN_DIR / "tools.json").read_text())["always"]
    names = {tool["name"].removeprefix("memory_") for tool in tools}
    assert names == {"store", "search", "get", "edit", "forget", "recall", "log", "status"}
    assert len(json.dumps(tools, separators=(",", ":"))) / 4 < 1200
    arguments = {name for tool in tools for name in tool["parameters"]["properties"]}
    assert arguments.isdisjoint({"caller", "everything", "sender"})


def test_every_option_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "openclaw.md").read_text()
    assert [name for name in Options.model_json_schema()["properties"] if f"`{name}" not in page] == []


def test_a_wrong_option_is_named_and_its_value_is_not():
    with pytest.raises(AnchorError) as refusal:
        Options.parse({"recalBudget": "low", "recallTopK": 0, "postgres": {"pasword": "hunter2"}})
    assert all(name in str(refusal.value) for name in ("recalBudget", "recallTopK", "postgres.pasword"))
    assert "hunter2" not in str(refusal.value)


def test_a_bank_is_the_same_memory_from_any_folder_and_account(monkeypatch):
    options = Options.parse({"bankId": "ana", "bankIdPrefix": "prod"})
    here = options.scope(Path("/a"))
    monkeypatch.setenv("USER", "someone-else")
    assert options.scope(Path("/b")) == here
    assert here["workspace"] == "prod-ana"
