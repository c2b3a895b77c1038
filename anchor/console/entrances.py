"""The two ways to sign in: with the link that `anchor console` prints, or with a key."""

import secrets
from typing import Protocol

from starlette.requests import Request

from anchor.console.visit import Seat
from anchor.errors import AnchorError
from anchor.memory import Memory
from anchor.server.wire import Door


class Entrance(Protocol):
    takes_keys: bool

    async def sign_in(self, request: Request, offered: str) -> str:
        """The secret that the browser is to keep."""

    async def admit(self, request: Request, secret: str, workspace: str | None) -> Seat: ...

    async def sign_out(self, secret: str) -> None: ...


class LinkEntrance:
    """For the owner, on their own machine. Its secrets end with the process."""

    takes_keys = False

    def __init__(self, memory: Memory) -> None:
        self._memory, self._session = memory, secrets.token_urlsafe()
        self.token = secrets.token_urlsafe()
        # Other users can read a browser's command line, so the token that goes there works once.
        self.launch_token = secrets.token_urlsafe()

    async def sign_in(self, request: Request, offered: str) -> str:
        if same_secret(offered, self.launch_token):
            self.launch_token = secrets.token_urlsafe()
        elif not same_secret(offered, self.token):
            raise AnchorError("unauthorized", "That link is no longer valid.")
        return self._session

    async def admit(self, request: Request, secret: str, workspace: str | None) -> Seat:
        if not same_secret(secret, self._session):
            raise AnchorError("unauthorized", "You are not signed in.")
        memory = self._memory.scoped(workspace=workspace)
        return Seat(memory.call, memory.workspace, "admin")

    async def sign_out(self, secret: str) -> None:
        self._session = secrets.token_urlsafe()


class KeyEntrance:
    """Sign-ins are kept in the database, so any server can answer and a revocation counts at once."""

    takes_keys = True

    def __init__(self, door: Door) -> None:
        self._door = door

    async def sign_in(self, request: Request, offered: str) -> str:
        await self._door.throttle(request, await self._door.blocking(self._door.gate.admit, offered))
        return await self._door.blocking(self._door.gate.sign_in, offered)

    async def admit(self, request: Request, secret: str, workspace: str | None) -> Seat:
        access = await self._door.blocking(self._door.gate.admit, secret, workspace, "ses")
        await self._door.throttle(request, access)
        return Seat(access.call, access.memory.workspace, access.key.permission)

    async def sign_out(self, secret: str) -> None:
        await self._door.blocking(self._door.gate.set_sign_in, secret, None)


def same_secret(offered: str, known: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), known.encode())
