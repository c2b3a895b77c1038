"""What every route does with a request: its key, limits, headers and body, and errors as JSON."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import unquote_to_bytes

import limits
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import FixedWindowRateLimiter
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from anchor.errors import AnchorError
from anchor.json_data import Json, json_object
from anchor.server.gate import Access, Gate

_log = logging.getLogger(__name__)

STATUSES = {
    "invalid_input": 400,
    "no_scope": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "forgotten": 409,
    "too_large": 413,
    "rate_limited": 429,
    "internal": 500,
    "configuration": 503,
    "schema_version": 503,
    "unavailable": 503,
}


class Door:
    def __init__(self, gate: Gate, rate_limit: str, max_body_bytes: int) -> None:
        self.gate, self.max_body_bytes = gate, max_body_bytes
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._threads = ThreadPoolExecutor(32, "anchor-call")
        try:
            self._rate = limits.parse(rate_limit)
        except ValueError:
            raise AnchorError("invalid_input", "Write the rate limit like 600/minute.") from None

    async def blocking[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)

    async def enter(self, request: Request, *, verify: bool = False) -> Access:
        """A route that answers without an operation must `verify`, or it would miss a revocation."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        workspace = _name(request, "Anchor-Workspace")
        access = None if verify else self.gate.recognise(secret, workspace)
        access = access or await self.blocking(self.gate.admit, secret, workspace)
        if _name(request, "Anchor-User") not in (None, access.key.user):
            raise AnchorError("forbidden", "The key belongs to another user. Leave Anchor-User out.")
        await self.throttle(request, access)
        return access

    async def throttle(self, request: Request, access: Access) -> None:
        if not await self._limiter.hit(self._rate, access.digest):
            renewal = (await self._limiter.get_window_stats(self._rate, access.digest)).reset_time
            request.state.retry_after = int(renewal - time.time()) + 1
            raise AnchorError("rate_limited", f"A key may make {self._rate}. Try again shortly.")

    async def body(self, request: Request) -> Json:
        return json_object(await read_body(request, self.max_body_bytes) or b"{}", "The body")


async def read_body(request: Request, most: int) -> bytearray:
    data, declared = bytearray(), int(request.headers.get("content-length", 0))
    async for chunk in request.stream():
        data += chunk
        if max(declared, len(data)) > most:
            raise AnchorError("too_large", f"A request holds at most {most:,} bytes. Send less at a time.")
    return data


def public_message(error: AnchorError) -> str:
    """A fault of the server says where the database is, which is for the operator to know."""
    if STATUSES[error.code] < 500:
        return error.message
    _log.warning("%s", error)
    return "The server's call to its database failed. The server's log has the cause."


def caller_of(request: Request) -> Json | None:
    caller = request.headers.get("anchor-caller")
    return None if caller is None else json_object(caller.encode("latin-1"), "Anchor-Caller")


def request_id_of(request: Request) -> str | None:
    return _name(request, "Idempotency-Key")


def respond(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(
        to_json(content), status, {"Cache-Control": "no-store", **(headers or {})}, "application/json"
    )


async def refuse(request: Request, error: Exception) -> Response:
    code, message, status = "internal", "The server failed; its log says why.", 500
    headers: Mapping[str, str] | None = None
    if isinstance(error, AnchorError):
        code, message, status = error.code, public_message(error), STATUSES[error.code]
        if status == 401:
            headers = {"WWW-Authenticate": "Bearer"}
        elif status == 429:
            headers = {"Retry-After": str(request.state.retry_after)}
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        code = "not_found" if status == 404 else "invalid_input"
        message = f"{error.detail}. /openapi.json lists the routes."
    return respond({"error": {"code": code, "message": message}}, status, headers)


def _name(request: Request, header: str) -> str | None:
    if (value := request.headers.get(header)) is None:
        return None
    try:
        name = unquote_to_bytes(value.encode("latin-1")).decode()
    except UnicodeDecodeError:
        name = ""
    if not 0 < len(name) <= 256 or "\0" in name:
        raise AnchorError("invalid_input", f"{header} takes 1 to 256 characters, as percent-encoded UTF-8.")
    return name
