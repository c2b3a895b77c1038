"""The whole schema through pg_dump and pg_restore, as its ordinary owner."""

import subprocess
from pathlib import Path
from typing import IO

from anchor.database import Database
from anchor.database.binaries import postgres_bin
from anchor.errors import AnchorError
from anchor.transfer.output import private_file


def dump(database: Database, path: Path) -> None:
    # This fails where there is no schema to dump, or one whose policies would hide the rows.
    database.fetch_value("select anchor._is_dump()")
    with private_file(path) as file:
        _run(database, "pg_dump", ["--enable-row-security", "--strict-names", "--format=custom"], file)


def restore(database: Database, path: Path) -> None:
    """All of it, or none. Anchor must not be installed in the database yet."""
    with database.connection() as connection:
        [(has_schema, installed)] = connection.execute(
            "select to_regnamespace('anchor') is not null, to_regclass('anchor.entries') is not null"
        )
        if installed:
            raise AnchorError(
                "conflict",
                f"Anchor is already installed in {database.describe()}. "
                "Restore into a new database, or with a new ANCHOR_HOME.",
            )
        if not has_schema:
            connection.execute("create schema anchor")
    _run(
        database, "pg_restore", ["--strict-names", "--single-transaction", "--no-owner", str(path.resolve())]
    )


def _run(database: Database, program: str, options: list[str], output: IO[bytes] | None = None) -> None:
    with database.connection() as connection:
        major = connection.info.server_version // 10_000
    # The server's own major: an older pg_dump refuses, and a newer pg_restore sets what it does not know.
    arguments, environment = database.client_command(
        str(postgres_bin(major) / program), application_name=program
    )
    command = [*arguments, "--no-password", "--schema=anchor", *options]
    done = subprocess.run(command, env=environment, stdout=output, stderr=subprocess.PIPE, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0].removeprefix(f"{program}: error: ")
        cure = " Have an administrator create the extension vector, in the schema that the message names."
        raise AnchorError(
            "configuration", f"{program} failed: {cause}." + (cure if "halfvec" in cause else "")
        )
