"""Running the frozen revisions, from a checkout or from the wheel."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from anchor.database.base import Database

_ALEMBIC = threading.Lock()  # alembic keeps its running context in module globals


def upgrade(database: Database) -> str:
    config = _config()
    config.attributes["database"] = database
    with _ALEMBIC:
        command.upgrade(config, "head")
        return head()


def head() -> str:
    return str(ScriptDirectory.from_config(_config()).get_current_head())


def _config() -> Config:
    package = Path(__file__).parents[1]
    shipped = package / "_alembic"
    scripts = shipped if shipped.exists() else package.parent / "alembic"
    config = Config()
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config
