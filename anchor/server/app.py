"""The ASGI application. It keeps nothing that another server would need."""

from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from anchor.console.app import Console
from anchor.console.entrances import KeyEntrance
from anchor.database import REVISION
from anchor.errors import AnchorError
from anchor.memory import Memory
from anchor.operations import OPERATIONS
from anchor.server import smart_memory
from anchor.server.gate import Gate
from anchor.server.mcp_endpoint import McpEndpoint
from anchor.server.metrics import Measured
from anchor.server.openapi import describe
from anchor.server.wire import Door, caller_of, refuse, request_id_of, respond


def create_app(
    memory: Memory, *, rate_limit: str, max_body_bytes: int, console_hosts: Collection[str] = ()
) -> Starlette:
    """`memory` gives the database. Each key chooses its own user and workspace."""
    door = Door(Gate(memory), rate_limit, max_body_bytes)
    mcp, registry, description = McpEndpoint(door), CollectorRegistry(), cache(describe)

    async def operate(name: str, request: Request) -> Response:
        access = await door.enter(request)
        asked = name, await door.body(request), caller_of(request), request_id_of(request)
        result, retraction = await door.blocking(access.answer, *asked)
        return respond(result, headers={"Anchor-Retraction": retraction})

    async def emulate(route: Callable[[smart_memory.Asked], Any], request: Request) -> Response:
        access = await door.enter(request)
        call, body = partial(access.call, caller=caller_of(request)), await door.body(request)
        asked = smart_memory.Asked(
            call, request.path_params, request.query_params, body, request_id_of(request)
        )
        return respond(await door.blocking(route, asked))

    async def health(request: Request) -> Response:
        probe = "select anchor.enter_scope(session_user, 'health', null, %s)"
        try:
            await door.blocking(memory.database.fetch_value, probe, (REVISION,))
        except AnchorError as error:
            return respond({"status": "degraded", "code": error.code}, 503)
        return respond({"status": "ok"})

    async def metrics(request: Request) -> Response:
        await door.enter(request, verify=True)
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def openapi(request: Request) -> Response:
        return respond(description())

    routes = [
        *(Route(f"/v1/{name}", partial(operate, name), methods=["POST"]) for name in OPERATIONS),
        *(
            Route(path, partial(emulate, route), methods=[method])
            for (method, path), route in smart_memory.ROUTES.items()
        ),
        Route("/mcp", mcp, methods=["POST"]),
        Route("/health", health),
        Route("/metrics", metrics),
        Route("/openapi.json", openapi),
        *Console(KeyEntrance(door), console_hosts).routes(),
    ]
    return Starlette(
        routes=routes,
        lifespan=lambda _: mcp.sessions.run(),
        middleware=[Middleware(Measured, registry)],
        exception_handlers=dict.fromkeys((AnchorError, HTTPException, ClientDisconnect, Exception), refuse),
    )
