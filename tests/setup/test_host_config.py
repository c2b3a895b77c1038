import json
from pathlib import Path

import pytest

from anchor.errors import AnchorError
from anchor.openclaw import host_config


def write(name, text):
    path = Path.home() / ".openclaw" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("variables", "config", "workspace"),
    [
        ({}, "~/.openclaw/openclaw.json", "~/.openclaw/workspace"),
        ({"OPENCLAW_HOME": "~/svc"}, "~/svc/.openclaw/openclaw.json", "~/svc/.openclaw/workspace"),
        (
            {"OPENCLAW_HOME": "~/svc", "OPENCLAW_STATE_DIR": "~/s"},
            "~/svc/s/openclaw.json",
            "~/svc/s/workspace",
        ),
        ({"OPENCLAW_PROFILE": "work"}, "~/.openclaw-work/openclaw.json", "~/.openclaw-work/workspace"),
        ({"OPENCLAW_CONFIG_PATH": "~/a/../c.json"}, "~/c.json", "~/.openclaw/workspace"),
    ],
)
def test_the_hosts_variables_choose_the_paths(monkeypatch, variables, config, workspace):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert host_config.config_path() == Path(config).expanduser()
    assert host_config.workspace_dir() == Path(workspace).expanduser()


@pytest.mark.parametrize(
    ("agents", "folders"),
    [
        ({"entries": {"Solo": {}}, "defaults": {"workspace": "~/w"}}, {"solo": "~/w"}),
        ({"entries": {"a": {}, "b": {"workspace": "~/b"}}}, {"a": "~/.openclaw/workspace-a", "b": "~/b"}),
        (
            {"list": [{"id": "My Shop"}, {"id": "home", "default": True}], "defaults": {"workspace": "~/w"}},
            {"home": "~/w", "my-shop": "~/w/my-shop"},
        ),
    ],
)
def test_each_agent_has_its_folder_and_the_default_comes_first(agents, folders):
    write("openclaw.json", json.dumps({"agents": agents}))
    expected = [(name, Path(folder).expanduser()) for name, folder in folders.items()]
    assert list(host_config.agent_workspaces().items()) == expected


def test_includes_and_variables_resolve_as_in_the_host(monkeypatch):
    monkeypatch.setenv("FROM_SHELL", "shell")
    write(".env", "FROM_SHELL=file\nexport FROM_FILE='pa$$ ${word}'\n")
    write(
        "openclaw.json", "\ufeff{env: {vars: {INLINE: 'i'}}, plugins: {$include: ['p.json5'], allow: ['b']}}"
    )
    values = "['${FROM_SHELL}', '${FROM_FILE}', '${INLINE}', '$${INLINE}', '${UNSET}']"
    write("p.json5", "// mine\n{allow: ['a'], entries: {anchor: {config: {v: " + values + "}}},}")
    assert host_config.read_config()["plugins"]["allow"] == ["a", "b"]
    assert host_config.plugin_config() == {"v": ["shell", "pa$$ ${word}", "i", "${INLINE}", "${UNSET}"]}


@pytest.mark.parametrize(
    "text", ["{token: 'hunter2', ", "[]", "{$include: 'gone.json'}", "{a: {$include: 'openclaw.json'}}"]
)
def test_a_broken_configuration_is_named_and_not_quoted(text):
    write("openclaw.json", text)
    with pytest.raises(AnchorError, match=r"\.openclaw/") as refusal:
        host_config.read_config()
    assert "hunter2" not in str(refusal.value)


def test_a_stray_byte_in_the_env_file_spoils_no_other_line(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path))
    (tmp_path / ".env").write_bytes("# café\r\nDB_HOST=db\r\n".encode("cp1252"))
    assert host_config.host_variables({}) == {"DB_HOST": "db"}


def test_a_folder_that_cannot_be_entered_is_not_an_empty_configuration(tmp_path, monkeypatch):
    shut = tmp_path / "shut"
    shut.symlink_to(shut)  # Unlike permissions, this stops root too.
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(shut / "openclaw.json"))
    with pytest.raises(AnchorError, match="Cannot read OpenClaw's settings"):
        host_config.read_config()
