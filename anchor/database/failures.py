"""The driver's errors, turned into errors that name the cause and the cure."""

import re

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
    "AN010": "unauthorized",
    "AN011": "forgotten",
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

_OUTAGES = ("", "08", "55", "57", "58")

# libpq reports no SQLSTATE for a failed connection, so the cure is chosen by its words.
_CONNECTION_CURES = {
    "password authentication failed|no password supplied": "Check the user and password.",
    "does not match host name": "Connect by a name that the server's certificate holds.",
    "could not read root certificate": (
        "It must be PEM, in UTF-8 with its line breaks. `openssl x509 -inform der` converts a binary one."
    ),
    "certificate verify failed|certificate file": "Set sslCa (sslrootcert in a URL) to the server's CA.",
    "does not support SSL": (
        "Turn TLS on there or, on a network you trust, set sslMode (sslmode in a URL) to disable."
    ),
    '" does not exist': "Create it, or correct the name.",
    "pg_hba.conf": "Allow this client in the server's pg_hba.conf.",
    "invalid .*(value|number)|definition of service": "Correct that setting.",
}


def explain_statement(error: psycopg.Error, where: str) -> AnchorError:
    # Only the primary message is used: the detail and context lines quote stored text.
    state, message = error.sqlstate or "", error.diag.message_primary or _first_line(error)
    if state in _RAISED_BY_OUR_SQL:
        return _error(_RAISED_BY_OUR_SQL[state], message, error.diag.message_hint or "")
    if not state and isinstance(error, psycopg.DataError):
        state = "22"  # The driver itself refused a value.
    # Only an outage is worth waiting out. A write that meets any other fault would meet it for ever.
    other: Code = "unavailable" if state[:2] in _OUTAGES else "internal"
    code, cure = (
        _RAISED_BY_POSTGRES.get(state)
        or _RAISED_BY_POSTGRES.get(state[:2])
        or (other, "The call to {where} failed; `anchor doctor` checks it.")
    )
    return _error(code, message, cure.format(where=where))


def explain_connection(error: psycopg.Error, where: str) -> AnchorError:
    # A host with several addresses gives a line for each. One that reached the server tells the most.
    causes = [
        line.rpartition("failed: ")[2].removeprefix("FATAL:").strip() for line in str(error).split("\n")
    ]
    for cause in causes:
        for words, cure in _CONNECTION_CURES.items():
            if re.search(words, cause):
                return _error("configuration", f"Cannot connect to {where}: {cause}", cure)
    is_full = "No space left" in causes[0]
    cure = "Free up its disk." if is_full else "Check that the server is running, and the host and port."
    return _error("unavailable", f"Cannot connect to {where}: {causes[0]}", cure)


def _first_line(error: psycopg.Error) -> str:
    return str(error).partition("\n")[0]


def _error(code: Code, cause: str, cure: str) -> AnchorError:
    stop = "" if cause.endswith((".", "?", "!")) else "."
    return AnchorError(code, f"{cause}{stop} {cure}".strip())
