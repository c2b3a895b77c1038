"""Reaching PostgreSQL: a configured server, or the private one that Anchor runs itself."""

import os
from collections.abc import Mapping
from typing import Any

from anchor.config import PostgresConfig, home
from anchor.database.base import Database
from anchor.database.configured import ConfiguredDatabase
from anchor.database.private import PrivateDatabase

__all__ = ["REVISION", "ConfiguredDatabase", "Database", "PrivateDatabase", "open_database"]

REVISION = 1
"""The schema revision that this code is written for."""


def open_database(
    url: str | None = None, postgres: PostgresConfig | Mapping[str, Any] | None = None
) -> Database:
    """The database that the arguments name, else the one the environment names. Connects on first use."""
    config = PostgresConfig.parse({} if postgres is None else postgres)
    if url or config.model_dump(exclude={"pool"}, exclude_none=True):
        return ConfiguredDatabase(config, url)
    if url := os.environ.get("ANCHOR_DATABASE_URL"):
        return ConfiguredDatabase(config, url)
    if any(os.environ.get(name) for name in ("PGHOST", "PGDATABASE", "PGSERVICE")):
        return ConfiguredDatabase(config)
    return PrivateDatabase(home(), config.pool)
