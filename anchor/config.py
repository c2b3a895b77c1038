"""Where Anchor keeps its files, which database it uses, and whose memory it opens by default."""

import hashlib
import os
import pwd
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from anchor.errors import AnchorError, faults
from anchor.openclaw import host_config

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def home() -> Path:
    """The folder of the private database and of Anchor's other files. It may not exist yet."""
    return _absolute(os.environ.get("ANCHOR_HOME") or host_config.plugin_config().get("home") or "~/.anchor")


def default_user() -> str:
    """The user of OpenClaw's agents: the OS user, unless the plugin's options name another."""
    return _configured_user(host_config.plugin_config())


def default_workspace() -> str:
    """The workspace of OpenClaw's default agent."""
    config = host_config.read_config()
    return configured_scope(host_config.plugin_config(config), host_config.workspace_dir(config))[1]


def configured_scope(options: Mapping[str, Any], workspace_dir: str | os.PathLike[str]) -> tuple[str, str]:
    """The user and workspace of an agent with these plugin options, spelled as in openclaw.json."""
    return _configured_user(options), _prefixed(
        options, options.get("bankId") or folder_workspace(workspace_dir)
    )


def folder_workspace(path: str | os.PathLike[str]) -> str:
    """The workspace name of a folder, as AnchorClaw derives it: links are not followed."""
    return "dir:" + _sha256(str(_absolute(path)))


def expand_variables(value: Any) -> Any:
    """Replace each `${NAME}` in a string, or in the strings of a mapping, from the environment."""
    if isinstance(value, Mapping):
        return {key: expand_variables(item) for key, item in value.items()}
    return _VARIABLE.sub(_variable, value) if isinstance(value, str) else value


class _Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        defer_build=True,
    )


class PoolConfig(_Section):
    """How many connections one process keeps, and for how long."""

    max: int = Field(default=10, ge=1, le=1000, description="Most connections open at once.")
    connection_timeout_ms: int = Field(
        default=5000, ge=1, le=3_600_000, description="How long to wait for a connection."
    )
    idle_timeout_ms: int = Field(
        default=30000, ge=0, le=86_400_000, description="When an unused connection is closed; 0 for never."
    )


class PostgresConfig(_Section):
    """A PostgreSQL server. What is left out comes from a URL, then from the `PG*` variables."""

    host: str | None = Field(default=None, description="Host name, address or socket folder.")
    port: int | None = Field(default=None, ge=1, le=65535, description="5432 by default.")
    database: str | None = Field(default=None, description="Database name.")
    user: str | None = Field(default=None, description="Role to connect as.")
    password: SecretStr | None = Field(default=None, description="That role's password.")
    ssl: bool | None = Field(default=None, description="true: verified TLS. false: no TLS.")
    ssl_mode: Literal["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] | None = Field(
        default=None, description="Instead of ssl. A remote host gets verify-full by default."
    )
    ssl_ca: str | None = Field(default=None, description="Trusted certificates: PEM text or a file's path.")
    pool: PoolConfig = Field(default_factory=PoolConfig)

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return expand_variables(given)

    @model_validator(mode="after")
    def _check_tls(self) -> Self:
        if self.ssl is not None and self.ssl_mode is not None:
            raise ValueError("ssl and sslMode cannot both be set; keep one")
        if self.ssl_ca and (self.ssl is False or self.ssl_mode == "disable"):
            raise ValueError("sslCa is set but TLS is turned off; remove one of the two")
        return self

    def names_server(self) -> bool:
        """Pool settings alone apply to whichever database is chosen."""
        return any(value is not None for name, value in self if name != "pool")

    @classmethod
    def parse(cls, given: PostgresConfig | Mapping[str, Any]) -> PostgresConfig:
        """Validate a `postgres` section. The error never quotes a value, which may be a password."""
        try:
            return given if isinstance(given, cls) else cls.model_validate(given)
        except ValidationError as error:
            problems = faults(error, "postgres")
        raise AnchorError("configuration", f"The database configuration is wrong. {problems}.")


def _configured_user(options: Mapping[str, Any]) -> str:
    if external_id := str(host_config.lookup(options, "identity", "externalId") or "").strip():
        return external_id
    if options.get("bankId"):  # A bank is reached from other machines, where the account has another name.
        return _prefixed(options, options["bankId"])
    return _sha256(_account_name().lower())


def _prefixed(options: Mapping[str, Any], name: object) -> str:
    return f"{options['bankIdPrefix']}-{name}" if options.get("bankIdPrefix") else str(name)


def _account_name() -> str:
    if name := os.environ.get("USERNAME", "").strip() or os.environ.get("USER", "").strip():
        return name
    try:  # cron and some service managers set neither, and must still see the same memory.
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return "unknown"


def _variable(match: re.Match[str]) -> str:
    if match[1] not in os.environ:
        raise AnchorError(
            "configuration", f"The configuration uses {match[0]}, which is not set. Export it and try again."
        )
    return os.environ[match[1]]


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 (resolve() would follow links)


def _sha256(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()
