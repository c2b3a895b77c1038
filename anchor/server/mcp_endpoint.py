"""MCP over streamable HTTP, within a key's rights."""

from typing import cast

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from anchor.json_data import Json
from anchor.server.gate import Access
from anchor.server.mcp import Context, create_server
from anchor.server.wire import Door, caller_of


class McpEndpoint:
    def __init__(self, door: Door) -> None:
        self._door = door
        server = create_server(
            self._call, lambda context: _request(context).state.access.key.permission != "read"
        )
        self.sessions = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=door.max_body_bytes
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.access = await self._door.enter(request, verify=True)
        await self.sessions.handle_request(scope, receive, send)

    async def _call(self, context: Context, name: str, arguments: Json) -> Json:
        request = _request(context)
        access: Access = request.state.access
        # No idempotency key: an MCP client sends the same headers with every call.
        return await self._door.blocking(access.call, name, arguments, caller_of(request))


def _request(context: Context) -> Request:
    return cast(Request, context.request)
