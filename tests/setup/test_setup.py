import json
import sys

import pytest
from psycopg.conninfo import conninfo_to_dict

from anchor.database import PrivateDatabase
from anchor.openclaw import host_config
from anchor.openclaw.setup import plugin_copy
from tests.setup.conftest import contents

BY_HAND = """\
// My assistant
{
  gateway: { auth: { token: "${GATEWAY_TOKEN}" } }, // from .env
  plugins: {
    allow: ['telegram'], /* keep this short */
    entries: {
      "memory-core": { enabled: true },
    },
  },
}
"""


def test_setup_changes_only_its_settings_and_undo_gives_the_same_bytes(openclaw, database_url, anchor_home):
    openclaw.write(BY_HAND)
    openclaw.setup()
    assert openclaw.get("plugins") == {
        "allow": ["telegram", "anchor"],
        "slots": {"memory": "anchor"},
        "load": {"paths": [str(openclaw.state / "extensions/anchor")]},
        "entries": {
            "memory-core": {"enabled": False},
            "anchor": {
                "enabled": True,
                "hooks": {"allowConversationAccess": True},
                "config": {
                    "python": sys.executable,
                    "home": str(anchor_home),
                    "databaseUrl": database_url,
                    "embeddings": "off",
                },
            },
        },
    }
    for kept in ("// My assistant", '"${GATEWAY_TOKEN}" } }, // from .env', "/* keep this short */"):
        assert kept in openclaw.path.read_text()
    [backup] = openclaw.state.glob("anchor-setup/backups/*/openclaw.json")
    assert backup.read_text() == BY_HAND
    assert (backup.stat().st_mode | openclaw.path.stat().st_mode) & 0o077 == 0
    openclaw.setup("--undo")
    assert openclaw.path.read_text() == BY_HAND
    assert not plugin_copy.folder().exists()
    assert "nothing to undo" in openclaw.setup("--undo")


def test_a_second_run_only_upgrades_the_plugin(openclaw):
    openclaw.setup()
    once = openclaw.path.read_text()
    (plugin_copy.folder() / "index.js").write_text("// older")
    (plugin_copy.folder() / "retired.js").write_text("// older")
    openclaw.setup()
    assert openclaw.path.read_text() == once
    assert plugin_copy.is_current(plugin_copy.folder())
    assert not (plugin_copy.folder() / "retired.js").exists()
    assert openclaw.get("plugins.allow") is None
    openclaw.setup("--undo")
    assert host_config.read_config() == {}


@pytest.mark.parametrize(
    ("root", "included"),
    [
        ("{plugins: {$include: './more.json5'}}", "// mine\n{allow: ['a'], deny: ['anchor']}"),
        ("{$include: ['./more.json5']}", "{plugins: {slots: {memory: 'lancedb'}}}"),
        ("{plugins: {$include: 'more.json5', allow: ['b']}}", "{allow: ['a'], slots: {memory: 'none'}}"),
        ("{plugins: {allow: {$include: 'more.json5'}}}", "['a']"),
        (
            "{plugins: {entries: {'memory-core': {$include: 'more.json5'}, b: {$include: 'more.json5'}}}}",
            "{enabled: true}",
        ),
    ],
)
def test_included_files_stay_included(openclaw, root, included):
    openclaw.write(root)
    (openclaw.state / "more.json5").write_text(included)
    before = host_config.read_config()
    openclaw.setup()
    assert "more.json5" in openclaw.path.read_text()
    assert (openclaw.get("plugins.slots.memory"), openclaw.get("plugins.deny") or []) == ("anchor", [])
    assert openclaw.get("plugins.entries.b") in (None, {"enabled": True})
    openclaw.setup("--undo")
    assert host_config.read_config() == before


def test_undo_keeps_later_edits(openclaw):
    openclaw.write({"plugins": {"allow": ["telegram"], "slots": {"memory": "memory-lancedb"}}})
    openclaw.setup()
    openclaw.change("gateway.port", 19000)
    openclaw.change("plugins.allow", ["telegram", "anchor", "slack"])
    openclaw.change("agents.defaults.startupContext.enabled", True)
    assert "startupContext" in openclaw.setup("--undo")
    assert host_config.read_config() == {
        "gateway": {"port": 19000},
        "agents": {"defaults": {"startupContext": {"enabled": True}}},
        "plugins": {"allow": ["telegram", "slack"], "slots": {"memory": "memory-lancedb"}},
    }


def test_the_database_is_found_without_the_shells_variables_even_after_an_undo(openclaw, monkeypatch):
    openclaw.setup()
    openclaw.anchor("store", "I keep bees")
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    assert "bees" in openclaw.anchor("search", "bees")
    openclaw.setup("--undo", "--no-copy")
    openclaw.setup()
    assert "bees" in openclaw.anchor("search", "bees")


def test_another_database_gets_the_memory_and_its_forgettings(openclaw, empty_database_url, monkeypatch):
    (openclaw.workspace / "MEMORY.md").write_text("- I rent in Ghent\n")
    openclaw.setup()
    with openclaw.memory() as memory:
        memory.forget(memory.search("Ghent")[0].path)
        memory.store("I keep bees")
    monkeypatch.setenv("ANCHOR_DATABASE_URL", empty_database_url)
    assert "memory copied from" in openclaw.setup()
    assert "memory copied from" not in openclaw.setup()
    openclaw.anchor("store", "The hive is blue")
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    openclaw.change("plugins.entries.anchor.config.databaseUrl", None)
    assert "the private database" in openclaw.setup()
    with openclaw.memory() as memory:
        assert contents(memory) == ["I keep bees", "The hive is blue"]


def test_a_database_that_is_gone_is_left_behind_only_on_request(
    openclaw, empty_database_url, server, monkeypatch
):
    monkeypatch.setenv("ANCHOR_DATABASE_URL", server.url(name := server.create_loaded_database()))
    openclaw.setup()
    server.administer(f"drop database {name} with (force)")
    monkeypatch.setenv("ANCHOR_DATABASE_URL", empty_database_url)
    assert "--no-copy" in openclaw.setup(status=3)
    openclaw.setup("--no-copy")
    assert openclaw.get("plugins.entries.anchor.config.databaseUrl") == empty_database_url


def test_a_url_in_the_hosts_env_file_stays_out_of_the_configuration(openclaw, database_url, monkeypatch):
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    (openclaw.state / ".env").write_text(f"ANCHOR_DATABASE_URL='{database_url}'\n")
    assert "private database" not in openclaw.setup()
    assert openclaw.get("plugins.entries.anchor.config.databaseUrl") == "${ANCHOR_DATABASE_URL}"


@pytest.mark.parametrize(("source", "variable"), [("env", "MY_URL"), ("exec", "ANCHOR_DATABASE_URL")])
def test_a_secret_reference_stays_a_reference(openclaw, database_url, monkeypatch, source, variable):
    reference = {"source": source, "provider": "default", "id": "MY_URL"}
    openclaw.change("plugins.entries.anchor.config.databaseUrl", reference)
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    assert variable in openclaw.setup(status=3)
    monkeypatch.setenv(variable, database_url)
    assert "private database" not in openclaw.setup()
    assert openclaw.get("plugins.entries.anchor.config.databaseUrl") == reference


def test_libpq_variables_are_written_down_but_get_no_schema_unasked(
    openclaw, empty_database_url, monkeypatch
):
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    given = conninfo_to_dict(empty_database_url)
    for key, value in given.items():
        monkeypatch.setenv("PGDATABASE" if key == "dbname" else f"PG{key.upper()}", value)
    assert "anchor db upgrade" in openclaw.setup(status=3)
    openclaw.anchor("db", "upgrade")
    openclaw.setup()
    assert openclaw.get("plugins.entries.anchor.config.postgres.database") == given["dbname"]


def test_the_private_database_is_ready_afterwards(openclaw, anchor_home, monkeypatch):
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    (openclaw.workspace / "MEMORY.md").write_text("- I keep bees\n")
    openclaw.setup()
    assert PrivateDatabase(anchor_home).cluster.is_running()
    monkeypatch.delenv("ANCHOR_HOME")
    with openclaw.memory() as memory:
        assert contents(memory) == ["I keep bees"]


def test_anchorclaws_configuration_carries_over_as_written(openclaw, empty_database_url, monkeypatch):
    given = conninfo_to_dict(empty_database_url)
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    monkeypatch.setenv("CLAW_DATABASE", given.pop("dbname"))
    options = {
        "postgres": given | {"database": "${CLAW_DATABASE}"},
        "import": {"cleanupMemoryMdAfterImport": False},
    }
    entry = {"enabled": True, "config": options | {"ownInvention": 1}}
    before = {"plugins": {"slots": {"memory": "anchorclaw"}, "entries": {"anchorclaw": entry}}}
    openclaw.write(before)
    output = openclaw.setup()
    assert "ownInvention" in output
    assert "The gateway needs CLAW_DATABASE" in output
    assert options.items() <= openclaw.get("plugins.entries.anchor.config").items()
    assert openclaw.get("plugins.entries.anchorclaw.enabled") is False
    openclaw.setup("--undo")
    assert host_config.read_config() == before


def test_the_owner_is_named_and_kept_apart_from_guests(openclaw):
    openclaw.write(
        {
            "commands": {"ownerAllowFrom": ["telegram:111"]},
            "channels": {"telegram": {"allowFrom": ["111", "222"]}},
            "hooks": {"internal": {"enabled": True, "entries": {"session-memory": {"enabled": True}}}},
        }
    )
    assert "Owner: telegram:111" in openclaw.setup()
    assert openclaw.get("session.dmScope") == "per-channel-peer"
    assert openclaw.get("hooks.internal") == {"entries": {"session-memory": {"enabled": False}}}
    assert openclaw.get("agents.defaults.startupContext.enabled") is False


@pytest.mark.parametrize(
    ("config", "variables", "words"),
    [
        ("{plugins: ", {}, "not valid JSON5"),
        ("{plugins: {enabled: false}}", {}, "plugins.enabled"),
        ("{plugins: {allow: 'telegram'}}", {}, "plugins.allow"),
        ("{plugins: {entries: {anchor: {config: {autoRecal: true}}}}}", {}, "autoRecal"),
        ("{plugins: {entries: {anchor: {config: {postgres: {database: 'other'}}}}}}", {}, "Both"),
        ("{}", {"ANCHOR_DATABASE_URL": "postgresql:///gone?host={state}"}, "Cannot connect"),
        ("{}", {"OPENCLAW_NIX_MODE": "1"}, "managed elsewhere"),
    ],
)
def test_a_refusal_leaves_the_configuration_alone(openclaw, monkeypatch, config, variables, words):
    openclaw.write(config)
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(state=openclaw.state))
    assert words in openclaw.setup(status=3)
    assert openclaw.path.read_text() == config


def test_without_openclaw_setup_says_so(openclaw, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "none"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "OpenClaw was not found" in openclaw.setup(status=1)
    assert not (tmp_path / "none").exists()


def test_undo_also_ends_an_installation_made_by_hand(openclaw):
    entries = {"anchor": {"enabled": True}, "memory-core": {"enabled": False}}
    openclaw.write({"plugins": {"slots": {"memory": "anchor"}, "entries": entries}})
    openclaw.setup("--undo")
    assert json.loads(openclaw.path.read_text())["plugins"] == {
        "slots": {},
        "entries": {"anchor": {"enabled": False}, "memory-core": {"enabled": True}},
    }
