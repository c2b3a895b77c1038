"""Turns a key into calls. SQL checks the key in each of them, so nothing remembered here grants a right."""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from anchor.errors import AnchorError
from anchor.memory import Memory
from anchor.operations import find_operation
from anchor.operations.keys import Key

_SECRET = re.compile(r"anc_([A-Za-z0-9_-]{64})")
_REMEMBERED = 10_000


@dataclass(frozen=True)
class Access:
    """One key in one workspace."""

    key: Key
    digest: str
    memory: Memory
    gate: "Gate"

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        caller: Mapping[str, Any] | None = None,
        request_id: str | None = None,
    ) -> dict[str, Any]:
        """As `Memory.call`. A key acts for the owner, so naming a caller can only narrow it."""
        key = {"digest": self.digest, "needs": find_operation(name).permission}
        caller = {**({"owner": True} if caller is None else caller), "key": key}
        try:
            return self.memory.call(name, arguments, caller, request_id)
        except AnchorError as error:
            if error.code == "unauthorized":  # From now on it is turned away before its body is read.
                self.gate.known.pop(self.digest, None)
            raise


class Gate:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.known: dict[str, Key] = {}
        self._scoped = lru_cache(_REMEMBERED)(memory.scoped)

    def admit(self, secret: str, workspace: str | None = None) -> Access:
        """Ask the database whose key this is, and whether it is still valid."""
        if not (match := _SECRET.fullmatch(secret)):
            raise AnchorError(
                "unauthorized", "Send `Authorization: Bearer KEY`, with a key from `anchor key create`."
            )
        user_id, digest = UUID(bytes=base64.urlsafe_b64decode(match[1])[:16]), _digest(secret)
        found = self.memory.database.fetch_value("select anchor.find_key(%s, %s)", (user_id, digest))
        if len(self.known) >= _REMEMBERED:
            self.known.clear()
        key = self.known[digest] = Key.model_validate(found)
        return self._access(key, digest, workspace)

    def recognise(self, secret: str, workspace: str | None = None) -> Access | None:
        """A key that was admitted before, without a round trip. It is good for `Access.call` alone."""
        digest = _digest(secret)
        key = self.known.get(digest)
        return self._access(key, digest, workspace) if key else None

    def _access(self, key: Key, digest: str, workspace: str | None) -> Access:
        name = key.workspaces[0] if workspace is None else workspace
        return Access(key, digest, self._scoped(user=key.user, workspace=name), self)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
