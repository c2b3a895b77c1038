"""The driver's errors, turned into errors that name the cause and the cure."""

import psycopg

from anchor.errors import AnchorError, Code

_RAISED_BY_OUR_SQL: dict[str, Code] = {
    "AN001": "invalid_input",
    "AN002": "too_large",
    "AN003": "forbidden",
    "AN004": "not_found",
    "AN005": "conflict",
    "AN006": "no_scope",
    "AN007": "schema_version",
    "AN008": "configuration",
}

_UPGRADE = (
    "Run `anchor db upgrade` or `alembic upgrade head` to install or update Anchor's schema in {where}."
)

# Keyed by a whole SQLSTATE or by its two-character class.
_RAISED_BY_POSTGRES: dict[str, tuple[Code, str]] = {
    "3F000": ("schema_version", _UPGRADE),
    "42883": ("schema_version", _UPGRADE),
    "42501": ("forbidden", "Connect to {where} as the role that owns Anchor's schema."),
    "25006": ("unavailable", "Send writes to the primary server: {where} is read-only."),
    "22": ("invalid_input", "Correct the value and try again."),
    "23": ("invalid_input", "Correct the value and try again."),
    "23505": ("conflict", "Nothing was changed."),
    "40": ("conflict", "Nothing was changed; try again."),
    "53": ("unavailable", "Free up room on the server of {where}, then try again."),
    "54": ("too_large", "Send less at a time."),
}

# libpq reports no SQLSTATE for a failed connection, so the cure is chosen by its words.
_CONNECTION_CURES: dict[str, tuple[Code, str]] = {
    "password": ("configuration", "Check the user and password."),
    "certificate": ("configuration", "Set sslCa (sslrootcert in a URL) to the server's CA and use its name."),
    "does not support SSL": (
        "configuration",
        "Turn on TLS there or, on a network you trust, set sslMode (sslmode in a URL) to disable.",
    ),
    "does not exist": ("configuration", "Create it, or correct the name."),
    "pg_hba.conf": ("configuration", "Allow this client in the server's pg_hba.conf."),
    "invalid": ("configuration", "Correct that setting."),
}


def explain_statement(error: psycopg.Error, where: str) -> AnchorError:
    # Only the primary message is used: the detail and context lines quote stored text.
    state, message = error.sqlstate or "", error.diag.message_primary or _first_line(error)
    if state in _RAISED_BY_OUR_SQL:
        return _error(_RAISED_BY_OUR_SQL[state], message, error.diag.message_hint or "")
    if not state and isinstance(error, psycopg.DataError):
        state = "22"  # The driver itself refused a value.
    code, cure = (
        _RAISED_BY_POSTGRES.get(state)
        or _RAISED_BY_POSTGRES.get(state[:2])
        or ("unavailable", "The call to {where} failed; `anchor doctor` checks it.")
    )
    return _error(code, message, cure.format(where=where))


def explain_connection(error: psycopg.Error, where: str) -> AnchorError:
    cause = _first_line(error).rpartition("failed: ")[2].removeprefix("FATAL:").strip()
    code, cure = next(
        (found for words, found in _CONNECTION_CURES.items() if words in _first_line(error)),
        ("unavailable", "Check that the server is running, and the host and port."),
    )
    return _error(code, f"Cannot connect to {where}: {cause}", cure)


def _first_line(error: psycopg.Error) -> str:
    return str(error).partition("\n")[0]


def _error(code: Code, cause: str, cure: str) -> AnchorError:
    stop = "" if cause.endswith((".", "?", "!")) else "."
    return AnchorError(code, f"{cause}{stop} {cure}".strip())
