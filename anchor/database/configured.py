"""A server that the user runs, and the libpq parameters that reach it safely."""

import hashlib
import ipaddress
import os
import shutil
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict

from anchor.config import PostgresConfig
from anchor.database.base import Database
from anchor.database.binaries import postgres_bin
from anchor.errors import AnchorError
from anchor.files import replace_file, scratch_folder

LIBPQ_SELECTORS = ("PGHOST", "PGDATABASE", "PGSERVICE")
"""Any one of these variables names a server."""
_INHERITED = (b"host", b"hostaddr", b"port", b"dbname", b"service", b"sslmode", b"sslrootcert")


class ConfiguredDatabase(Database):
    """Its schema changes only when the user asks."""

    def __init__(self, config: PostgresConfig, url: str | None = None) -> None:
        super().__init__(config.pool)
        self._given = _from_environment() | parse_url(url or "") | _from_config(config)

    def describe(self) -> str:
        given = self._given
        host = given.get("host") or given.get("hostaddr") or given.get("service") or "the local socket"
        database = f'database "{given["dbname"]}"' if "dbname" in given else "the default database"
        port = f":{given['port']}" if "port" in given else ""
        return f"{database} at {host}{port}" + (f' as "{given["user"]}"' if "user" in given else "")

    def psql_command(self) -> tuple[list[str], dict[str, str]]:
        return self.client_command(shutil.which("psql") or str(postgres_bin() / "psql"))

    def _parameters(self) -> dict[str, str]:
        parameters = dict(self._given)
        if "sslmode" not in parameters and ("sslrootcert" in parameters or not _is_local(parameters)):
            parameters["sslmode"] = "verify-full"
        if "," in parameters.get("host", "") + parameters.get("hostaddr", ""):
            parameters.setdefault("target_session_attrs", "read-write")  # passes over a standby
        mode = parameters.get("sslmode")
        if mode == "verify-full" or ("sslrootcert" in parameters and mode != "disable"):
            parameters["sslrootcert"] = _trusted_file(parameters.get("sslrootcert"))
        return parameters


def _from_environment() -> dict[str, str]:
    """What PG* variables and their service file say about where to go. libpq reads the rest by itself."""
    return {
        option.keyword.decode(): os.fsdecode(option.val)
        for option in psycopg.pq.Conninfo.get_defaults()
        if option.keyword in _INHERITED
        and option.val
        and (option.val != option.compiled or option.envvar in os.environb)
    }


def parse_url(url: str) -> dict[str, str]:
    """No error quotes the URL, and none of its parts is trusted if a password may have spilled into it."""
    scheme, separator, rest = url.strip().partition("://")
    if separator and scheme.startswith("postgresql+"):
        scheme = "postgresql"  # SQLAlchemy's spelling, which alembic's users know
    spilled = separator and "@" in rest.partition("?")[0].partition("/")[2]
    try:
        parsed = {key: str(value) for key, value in conninfo_to_dict(scheme + separator + rest).items()}
        host, port = parsed.get("host", ""), parsed.get("port", "")
        if not spilled and "@" not in host and not port.strip("0123456789,"):
            return parsed
    except psycopg.ProgrammingError, UnicodeError:
        pass
    raise AnchorError(
        "configuration",
        "The database URL cannot be read. Write it as postgresql://user:password@host:5432/database, "
        "with any of @ / ? % in the password percent-encoded, and only libpq's parameters after it.",
    )


def _from_config(config: PostgresConfig) -> dict[str, str]:
    values = {
        "host": config.host,
        "port": config.port,
        "dbname": config.database,
        "user": config.user,
        "password": config.password and config.password.get_secret_value(),
        "sslmode": config.ssl_mode or {True: "verify-full", False: "disable", None: None}[config.ssl],
        "sslrootcert": config.ssl_ca,
    }
    return {key: str(value) for key, value in values.items() if value}


def _is_local(parameters: dict[str, str]) -> bool:
    hosts = parameters.get("hostaddr") or parameters.get("host")
    if not hosts:
        return "service" not in parameters
    return all(is_this_machine(host) for host in hosts.split(","))


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() in ("", "localhost") or host.startswith("/")


def _trusted_file(authority: str | None) -> str:
    """libpq takes trusted certificates only as a file."""
    if authority is None and (usual := Path("~/.postgresql/root.crt").expanduser()).is_file():
        return str(usual)
    if authority is None or authority == "system":
        return _system_roots()
    if "-----BEGIN" in authority:
        return _pem_file(authority.replace("\\n", "\n"))  # .env files often keep line breaks escaped
    if not os.path.isfile(path := os.path.expanduser(authority)):  # noqa: PTH111, PTH113 (any text is safe)
        raise AnchorError(
            "configuration", f"The CA certificate {authority[:200]!r} is neither a file nor PEM text."
        )
    return path


def _system_roots() -> str:
    """libpq's own `system` looks where the wheel's OpenSSL was built, which is empty on users' machines."""
    import ssl

    import certifi

    return ssl.get_default_verify_paths().cafile or certifi.where()


def _pem_file(text: str) -> str:
    path = scratch_folder() / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.pem"
    if not path.exists():
        replace_file(path, text.strip() + "\n")
    return str(path)
