"""`anchor psql` and `anchor db`."""

import os
from pathlib import Path

import click

from anchor.cli.base import Context, command, common_options
from anchor.errors import AnchorError


@command(context_settings={"ignore_unknown_options": True})
@click.argument("psql_arguments", nargs=-1, type=click.UNPROCESSED)
def psql(context: Context, psql_arguments: tuple[str, ...]) -> None:
    """Open psql in this scope. Other arguments go to psql.

    \b
    Examples:
      anchor psql
      anchor psql -c "select * from anchor.memory_search('car')"
    """
    memory = context.memory
    context.call("memory_recall", maxResults=1)  # a database that is not ready gets Anchor's own message
    arguments, environment = memory.database.psql_command()
    own_settings = Path(environment.get("PSQLRC") or "~/.psqlrc").expanduser()
    variables = {
        "anchor_user": memory.user,
        "anchor_workspace": memory.workspace,
        "anchor_own_settings": own_settings if own_settings.is_file() else os.devnull,
    }
    arguments += [f"--set={name}={value}" for name, value in variables.items()]
    environment["PSQLRC"] = str(Path(__file__).with_name("scope.psqlrc"))
    try:
        os.execvpe(arguments[0], [*arguments, *psql_arguments], environment)
    except OSError as error:
        raise AnchorError("configuration", f"Cannot run psql: {error.strerror}. Install it.") from None


@command()
def upgrade(context: Context) -> None:
    """Install the schema, or bring it up to date.

    \b
    Example:
      ANCHOR_DATABASE_URL=postgresql://db.example.com/memory anchor db upgrade
    """
    from anchor.database import open_database

    with open_database() as database:
        revision = database.upgrade()
        context.show({"revision": revision}, lambda _: [f"Revision {revision} is in {database.describe()}."])


@command()
def stop(context: Context) -> None:
    """Stop the private database. It starts again at its next use."""
    from anchor.config import home
    from anchor.database import PrivateDatabase

    stopped = PrivateDatabase(home()).stop()
    line = "Stopped the private database." if stopped else "The private database was not running."
    context.show({"stopped": stopped}, lambda _: [line])


@command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def dump(context: Context, file: Path) -> None:
    """Save every user's workspaces and keys with pg_dump."""
    from anchor.transfer import dump

    dump.dump(context.memory.database, file)
    context.show({"file": str(file)}, lambda _: [f"Dumped {context.memory.describe()} to {file}."])


@command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(context: Context, file: Path) -> None:
    """Load a dump into a database that does not have Anchor yet."""
    from anchor.transfer import dump

    dump.restore(context.memory.database, file)
    context.show({"file": str(file)}, lambda _: [f"Restored {file} into {context.memory.describe()}."])


@click.group(commands=[upgrade, stop, dump, restore])
@common_options
def db() -> None:
    """Upgrade, dump or restore the database, or stop the private one."""
