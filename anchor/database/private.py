"""The database that Anchor runs itself when none is configured."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from psycopg.abc import Query

from anchor.config import PoolConfig
from anchor.database.base import Database, Params
from anchor.database.binaries import postgres_bin
from anchor.database.cluster import Cluster
from anchor.database.pool import ConnectError, Connection
from anchor.errors import AnchorError


class PrivateDatabase(Database):
    """Creates, starts and migrates itself. Each is tried only after a call fails for want of it."""

    def __init__(self, home: Path, pool: PoolConfig | None = None) -> None:
        # Nobody else needs the connections, and a new one plans every query anew.
        chosen = pool.model_dump(exclude_unset=True) if pool else {}
        super().__init__(PoolConfig().model_copy(update={"idle_timeout_ms": 0} | chosen))
        self._home = home
        self.cluster = Cluster(home / "postgres", self._programs)

    def describe(self) -> str:
        return f"the private database in {self.cluster.folder}"

    def psql_command(self) -> tuple[list[str], dict[str, str]]:
        self.upgrade()
        return self.client_command(str(self._programs() / "psql"))

    def fetch_value(self, sql: Query, params: Params = None) -> Any:
        try:
            return super().fetch_value(sql, params)
        except AnchorError as error:
            if error.code != "schema_version":
                raise
        self.upgrade()
        return super().fetch_value(sql, params)

    def stop(self) -> bool:
        """Stop the server until its next use. Returns whether it was running."""
        return self.cluster.stop()

    def _parameters(self) -> dict[str, str]:
        return self.cluster.parameters()

    def _reach(self, connect: Callable[[], Connection]) -> Connection:
        for _ in range(2):  # A retry can share the failure of another thread's attempt from before the start.
            try:
                return connect()
            except ConnectError:
                self._start()
        return connect()

    def _programs(self) -> Path:
        return postgres_bin(self.cluster.major())

    def _start(self) -> None:
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.cluster.start()
        except OSError as error:
            raise AnchorError(
                "configuration",
                f"Cannot start {self.describe()}: {error}. Correct that path's permissions, "
                "or set ANCHOR_HOME to a folder of your own.",
            ) from None
