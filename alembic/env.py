"""Runs the revisions in one transaction, on the database that Anchor itself would open."""

import sys
from pathlib import Path

from alembic import context
from alembic.util import CommandError
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DBAPIError

# Connecting is shared with the adapter, so that TLS has one set of defaults. Revisions import nothing of it.
from anchor.database import Database, open_database
from anchor.database.failures import explain_statement
from anchor.errors import AnchorError

PREPARE = Path(__file__).with_name("prepare.sql").read_text("utf-8")


def write_script() -> None:
    context.configure(dialect_name="postgresql", version_table_schema="anchor", literal_binds=True)
    with context.begin_transaction():
        context.get_context().impl.static_output(PREPARE)
        context.run_migrations()


def migrate(database: Database) -> None:
    driver = database.connect()
    driver.autocommit = False
    engine = create_engine("postgresql+psycopg://", creator=lambda: driver, poolclass=NullPool)
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql(PREPARE, execution_options={"no_parameters": True})
            context.configure(connection=connection, version_table_schema="anchor")
            refuse_newer_schema(database)
            context.run_migrations()
    except DBAPIError as error:
        raise explain_statement(error.orig, database.describe()) from None  # type: ignore[arg-type]


def refuse_newer_schema(database: Database) -> None:
    known = {script.revision for script in context.script.walk_revisions()}
    if (current := context.get_context().get_current_revision()) and current not in known:
        raise AnchorError(
            "schema_version",
            f"A newer Anchor has taken {database.describe()} to revision {current}. Upgrade anchor-memory.",
        )


if context.is_offline_mode():
    write_script()
elif given := context.config.attributes.get("database"):
    migrate(given)
else:
    try:
        database = open_database()
        print(f"Using {database.describe()}", file=sys.stderr)
        migrate(database)
    except AnchorError as error:
        raise CommandError(error.message) from None
