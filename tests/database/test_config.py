import hashlib
import json
import os
import pwd
import traceback
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from psycopg.conninfo import conninfo_to_dict

from anchor import config
from anchor.config import PostgresConfig
from anchor.database import PrivateDatabase, open_database
from anchor.errors import AnchorError

SECRET = "hunter2-Zq"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def parameters(url=None, **postgres):
    """What would be given to libpq. Nothing connects."""
    return open_database(url, postgres)._parameters()


def install_plugin(options, **rest):
    path = Path.home() / ".openclaw/openclaw.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"plugins": {"entries": {"anchor": {"config": options}}}, **rest}))


def test_scope_is_derived_as_anchorclaw_does(monkeypatch, tmp_path):
    monkeypatch.setenv("USERNAME", " Ana ")
    assert config.default_user() == sha256("ana")
    assert config.default_workspace() == "dir:" + sha256(f"{Path.home()}/.openclaw/workspace")
    (tmp_path / "link").symlink_to("/")
    assert config.folder_workspace(f"{tmp_path}/x/../link/") == "dir:" + sha256(f"{tmp_path}/link")


def test_a_job_without_user_variables_is_still_its_account(monkeypatch):
    monkeypatch.delenv("USERNAME", raising=False)
    monkeypatch.delenv("USER", raising=False)
    assert config.default_user() == sha256(pwd.getpwuid(os.getuid()).pw_name.lower())


def test_defaults_follow_the_plugin(monkeypatch):
    install_plugin({"identity": {"externalId": " ana-7 "}}, agents={"defaults": {"workspace": "/srv/bot"}})
    assert (config.default_user(), config.default_workspace()) == ("ana-7", "dir:" + sha256("/srv/bot"))
    install_plugin({"bankId": "ana", "bankIdPrefix": "prod", "home": "/srv/anchor"})
    assert (config.default_user(), config.default_workspace()) == ("prod-ana", "prod-ana")
    monkeypatch.delenv("ANCHOR_HOME")
    assert config.home() == Path("/srv/anchor")


def test_which_database_wins(monkeypatch):
    assert isinstance(open_database(), PrivateDatabase)
    assert isinstance(open_database(postgres={"pool": {"max": 2}}), PrivateDatabase)
    monkeypatch.setenv("PGDATABASE", "variables")
    assert '"variables"' in open_database().describe()
    install_plugin({"python": "python3"})
    assert isinstance(open_database(), PrivateDatabase)
    install_plugin({"postgres": {"database": "plugin"}})
    assert '"plugin"' in open_database().describe()
    install_plugin({"databaseUrl": "postgresql:///plugin_url"})
    assert '"plugin_url"' in open_database().describe()
    monkeypatch.setenv("ANCHOR_DATABASE_URL", "postgresql:///environment")
    assert '"environment"' in open_database().describe()
    assert '"argument"' in open_database("postgresql+psycopg:///argument").describe()
    assert '"section"' in open_database(postgres={"database": "section"}).describe()


def test_anchorclaw_configuration_reads_as_written(monkeypatch):
    monkeypatch.setenv("THE_PORT", "6543")
    monkeypatch.setenv("THE_PASSWORD", SECRET)
    parsed = PostgresConfig.parse(
        {"port": "${THE_PORT}", "password": "${THE_PASSWORD}", "sslMode": "require"}
    )
    assert (parsed.port, parsed.password.get_secret_value(), parsed.ssl_mode) == (6543, SECRET, "require")
    assert parsed.pool.model_dump(by_alias=True) == {
        "max": 10,
        "connectionTimeoutMs": 5000,
        "idleTimeoutMs": 30000,
    }
    assert SECRET not in repr(parsed) + parsed.model_dump_json()


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ({"ssl": True, "sslMode": "require"}, "ssl and sslMode cannot both"),
        ({"ssl": False, "sslCa": "ca.pem"}, "TLS is turned off"),
        ({"sslMode": "sometimes"}, "postgres.sslMode"),
        ({"port": SECRET}, "postgres.port"),
        ({"pool": {"max": 0}}, "postgres.pool.max"),
        ({"passwrd": SECRET}, "postgres.passwrd"),
        ({"host": "${NOT_SET_ANYWHERE}"}, "NOT_SET_ANYWHERE"),
        ({"sslCa": "missing.pem"}, "neither a file nor PEM"),
    ],
)
def test_a_wrong_section_is_refused_by_name(section, words):
    with pytest.raises(AnchorError, match=words) as caught:
        parameters(password=SECRET, **section)
    assert caught.value.code == "configuration"
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("url", "section", "mode"),
    [
        ("postgresql://db.example.com/a", {}, "verify-full"),
        ("postgresql://localhost,192.0.2.1/a", {}, "verify-full"),
        ("postgresql://localhost/a?hostaddr=192.0.2.1", {}, "verify-full"),
        ("postgresql://db.example.com/a?sslmode=require", {}, "require"),
        (None, {"host": "db.example.com"}, "verify-full"),
        (None, {"host": "db.example.com", "ssl": False}, "disable"),
        (None, {"host": "localhost", "ssl": True}, "verify-full"),
        (None, {"host": "localhost"}, None),
        ("postgresql://[::1]/a", {}, None),
    ],
)
def test_a_remote_host_is_verified_unless_told_otherwise(url, section, mode):
    assert parameters(url, **section).get("sslmode") == mode


def test_variables_and_service_files_count_as_telling(monkeypatch, tmp_path):
    (tmp_path / "services").write_text(
        "[far]\nhost=db.example.com\n[lax]\nhost=db.example.com\nsslmode=require\n"
    )
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    monkeypatch.setenv("PGSERVICE", "lax")
    assert parameters()["sslmode"] == "require"
    monkeypatch.setenv("PGSERVICE", "far")
    assert parameters()["sslmode"] == "verify-full"
    monkeypatch.setenv("PGSSLMODE", "prefer")
    assert parameters()["sslmode"] == "prefer"


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.text("@/?#%:&=[] ,'\\1aé", max_size=4), st.text("@/?#%:&=[] ,'\\1aé", max_size=4))
def test_a_password_in_a_url_is_never_shown(before, after):
    password = f"{before}{SECRET}{after}"
    encoded = open_database(f"postgresql://ana:{quote(password, safe='')}@localhost/memory")
    command, environment = encoded.psql_command()
    assert environment["PGPASSWORD"] == password
    assert conninfo_to_dict(command[-1]) == {"user": "ana", "host": "localhost", "dbname": "memory"}
    try:
        pasted = open_database(f"postgresql://ana:{password}@localhost/memory")
        shown = repr(pasted) + str(pasted.psql_command()[0])
    except AnchorError as error:
        shown = "".join(traceback.format_exception(error))
    assert SECRET not in shown
