"""Reaching PostgreSQL: a configured server, or the private one that Anchor runs itself."""

import os
from collections.abc import Mapping
from typing import Any

from anchor.config import PostgresConfig, expand_variables, home
from anchor.database.base import Database
from anchor.database.configured import LIBPQ_SELECTORS, ConfiguredDatabase
from anchor.database.private import PrivateDatabase
from anchor.openclaw import host_config

__all__ = ["PRIVATE", "REVISION", "ConfiguredDatabase", "Database", "PrivateDatabase", "open_database"]

REVISION = 1
"""The schema revision that this code is written for."""
PRIVATE = "private"
"""In place of a URL: the private database, whatever else is configured."""


def open_database(
    url: str | None = None, postgres: PostgresConfig | Mapping[str, Any] | None = None
) -> Database:
    """The first database named by the arguments, ANCHOR_DATABASE_URL, the OpenClaw plugin or PG* variables.

    With none of them, the private one. Nothing connects until the first use.
    """
    config = PostgresConfig.parse({} if postgres is None else postgres)
    if url == PRIVATE:
        return PrivateDatabase(home(), config.pool)
    if url or config.names_server():
        return ConfiguredDatabase(config, url)
    if url := os.environ.get("ANCHOR_DATABASE_URL"):
        return ConfiguredDatabase(config, url)
    if options := host_config.plugin_config():
        # Stray PG* variables in a shell must not part the CLI from the agent.
        return _plugin_database(options, config)
    if any(os.environ.get(name) for name in LIBPQ_SELECTORS):
        return ConfiguredDatabase(config)
    return PrivateDatabase(home(), config.pool)


def _plugin_database(options: Mapping[str, Any], fallback: PostgresConfig) -> Database:
    config = PostgresConfig.parse(options.get("postgres") or fallback)
    if (url := expand_variables(options.get("databaseUrl"))) or config.names_server():
        return ConfiguredDatabase(config, url and str(url))
    return PrivateDatabase(home(), config.pool)
