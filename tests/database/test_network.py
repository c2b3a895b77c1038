"""Passwords and TLS, against a real server on loopback."""

import logging
import os
import socket
import subprocess
import traceback

import pytest
import trustme

from anchor.database import open_database
from anchor.errors import AnchorError
from tests.support.postgres import Server

PASSWORD = "p@ss/w0rd 'é"
USES_TLS = "select ssl from pg_stat_ssl where pid = pg_backend_pid()"


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def postgres(tmp_path_factory, authority):
    """The `postgres` section for a server whose certificate names only localhost."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Server(tmp_path_factory.mktemp("tls"), listen_addresses="127.0.0.1", port=str(port))
    server.start()
    key = server.data / "server.key"
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(key)
    key.chmod(0o600)
    os.chown(key, server.data.stat().st_uid, -1)
    server.administer("alter system set ssl_cert_file = 'server.key'")
    server.administer("alter system set ssl = on")
    server.administer(f"alter role anchor password $${PASSWORD}$$")
    server.stop()
    server.start()
    yield {"host": "localhost", "port": port, "database": "anchor", "user": "anchor", "password": PASSWORD}
    server.stop()


def uses_tls(section):
    with open_database(postgres=section) as database:
        return database.fetch_value(USES_TLS)


def test_the_right_authority_as_text_or_path(postgres, authority, tmp_path, monkeypatch):
    pem = authority.cert_pem.bytes().decode()
    monkeypatch.setenv("THE_CA", pem)
    (tmp_path / "ca.pem").write_text(pem)
    for given in ("${THE_CA}", pem.replace("\n", "\\n"), pem.replace("\n", "\r\n"), str(tmp_path / "ca.pem")):
        assert uses_tls(postgres | {"sslMode": "verify-full", "sslCa": given})


def test_a_wrong_authority_is_refused(postgres):
    stranger = trustme.CA().cert_pem.bytes().decode()
    with pytest.raises(AnchorError, match=r"certificate verify failed.*sslCa"):
        uses_tls(postgres | {"sslMode": "verify-full", "sslCa": stranger})


def test_a_wrong_host_name_is_refused(postgres, authority):
    with pytest.raises(AnchorError, match="does not match host name"):
        uses_tls(postgres | {"host": "127.0.0.1", "sslCa": authority.cert_pem.bytes().decode()})


def test_the_systems_roots_decide_without_an_authority(postgres, authority, tmp_path, monkeypatch):
    with pytest.raises(AnchorError, match="certificate verify failed"):
        uses_tls(postgres | {"ssl": True})
    authority.cert_pem.write_to_path(tmp_path / "roots.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    assert uses_tls(postgres | {"ssl": True})


def test_weaker_modes_are_obeyed(postgres):
    assert uses_tls(postgres | {"sslMode": "require"})
    assert not uses_tls(postgres | {"sslMode": "disable"})
    assert not uses_tls(postgres | {"ssl": False})


def test_pg_variables_alone_connect(postgres, monkeypatch):
    for name, value in postgres.items():
        monkeypatch.setenv(f"PG{name.upper()}", str(value))
    with open_database() as database:
        assert database.fetch_value("select inet_server_port()") == postgres["port"]


def test_psql_gets_the_password_outside_its_command_line(postgres, authority):
    database = open_database(postgres=postgres | {"sslCa": authority.cert_pem.bytes().decode()})
    command, environment = database.psql_command()
    assert "w0rd" not in " ".join(command)
    assert subprocess.check_output([*command, "-XAtc", USES_TLS], env=environment) == b"t\n"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"password": "wrong-w0rd"}, "password authentication failed"),
        ({"database": "absent"}, 'database "absent" does not exist'),
    ],
)
def test_a_refusal_names_its_cause_and_no_password(postgres, change, words, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(AnchorError, match=words) as caught:
        uses_tls(postgres | change)
    assert caught.value.code == "configuration"
    assert "w0rd" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_closed_port_is_reported_as_such(postgres):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(AnchorError, match="Connection refused") as caught:
            uses_tls(postgres | {"host": "127.0.0.1", "port": reserved.getsockname()[1]})
    assert caught.value.code == "unavailable"
