"""Turns a key into calls. SQL checks the key in each of them, so nothing remembered here grants a right."""

import base64
import hashlib
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from anchor.errors import AnchorError
from anchor.json_data import Json
from anchor.memory import Memory
from anchor.operations import find_operation
from anchor.operations.keys import Key

_SECRET = re.compile(r"(anc|ses)_([A-Za-z0-9_-]{64})")
_REMEMBERED = 10_000


@dataclass(frozen=True)
class Access:
    """One key in one workspace."""

    key: Key
    digest: str
    memory: Memory
    gate: Gate

    def answer(
        self, name: str, arguments: Json, caller: Json | None = None, request_id: str | None = None
    ) -> tuple[Json, str]:
        """The result and the last retraction. A key acts for the owner, so a caller can only narrow it."""
        key = {"digest": self.digest, "needs": find_operation(name).permission}
        caller = {**({"owner": True} if caller is None else caller), "key": key}
        try:
            result = self.memory.call(name, arguments, caller, request_id)
        except AnchorError as error:
            if error.code == "unauthorized":  # From now on it is turned away before its body is read.
                self.gate.known.pop(self.digest, None)
            raise
        return result, result.pop("retraction")

    def call(self, name: str, arguments: Json, caller: Json | None = None) -> Json:
        return self.answer(name, arguments, caller)[0]


class Gate:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.known: dict[str, Key] = {}
        self._scoped = lru_cache(_REMEMBERED)(memory.scoped)

    def admit(self, secret: str, workspace: str | None = None, kind: str = "anc") -> Access:
        """Ask the database whose key this is, or with `ses` whose sign-in, and whether it is still valid."""
        found = self.memory.database.fetch_value("select anchor.find_key(%s, %s)", _identify(secret, kind))
        if len(self.known) >= _REMEMBERED:
            self.known.clear()
        key = self.known[found["digest"]] = Key.model_validate(found)
        return self._access(key, found["digest"], workspace)

    def recognise(self, secret: str, workspace: str | None = None) -> Access | None:
        """A key that was admitted before, without a round trip. It is good for calls alone."""
        digest = _digest(secret)
        key = self.known.get(digest)
        return self._access(key, digest, workspace) if key else None

    def sign_in(self, key: str) -> str:
        """A secret for a browser. Like a key it begins with its user's id, but it opens only the console."""
        secret = "ses_" + base64.urlsafe_b64encode(_identify(key, "anc")[0].bytes + os.urandom(32)).decode()
        self.set_sign_in(secret, _digest(key))
        return secret

    def set_sign_in(self, secret: str, key_digest: str | None) -> None:
        self.memory.database.fetch_value(
            "select anchor.set_sign_in(%s, %s, %s)", (*_identify(secret, "ses"), key_digest)
        )

    def _access(self, key: Key, digest: str, workspace: str | None) -> Access:
        name = key.workspaces[0] if workspace is None else workspace
        return Access(key, digest, self._scoped(user=key.user, workspace=name), self)


def _identify(secret: str, kind: str) -> tuple[UUID, str]:
    if not (match := _SECRET.fullmatch(secret)) or match[1] != kind:
        raise AnchorError(
            "unauthorized", "Send `Authorization: Bearer KEY`, with a key from `anchor key create`."
        )
    return UUID(bytes=base64.urlsafe_b64decode(match[2])[:16]), _digest(secret)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
