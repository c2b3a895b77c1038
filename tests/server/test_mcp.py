import asyncio
import os
import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from anchor.openclaw.tools import TOOLS
from tests.support.talk import found


@asynccontextmanager
async def over_http(holder, **options):
    async with httpx2.AsyncClient(headers=holder.headers, trust_env=False) as http:
        transport = streamable_http_client(str(holder.http.base_url.join("/mcp")), http_client=http)
        async with Client(transport, **options) as client:
            yield client


async def use_the_tools(connection):
    async with connection as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == list(TOOLS)
        await client.call_tool("memory_store", {"content": "I drive a Škoda"})
        result = await client.call_tool("memory_search", {"query": "drive"})
        assert result.structured_content["results"][0]["snippet"] == "I drive a Škoda"
        assert "Škoda" in result.content[0].text
        for name, arguments in [
            ("memory_store", {}),
            ("memory_forget", {"everything": True}),
            ("key_list", {}),
        ]:
            assert (await client.call_tool(name, arguments)).is_error


def test_over_stdio(memory, database_url):
    arguments = ["-m", "anchor", "mcp", "--user", memory.user, "--workspace", memory.workspace]
    environment = os.environ | {"ANCHOR_DATABASE_URL": database_url}
    server = StdioServerParameters(command=sys.executable, args=arguments, env=environment)
    asyncio.run(use_the_tools(Client(server)))
    assert found(memory, "drive") == ["I drive a Škoda"]


def test_over_http_in_both_generations_of_the_protocol(holder, memory):
    asyncio.run(use_the_tools(over_http(holder())))
    asyncio.run(use_the_tools(over_http(holder(), mode="legacy")))
    assert found(memory, "drive") == ["I drive a Škoda"]


def test_a_read_key_is_offered_and_allowed_only_reading(holder):
    async def check():
        async with over_http(holder("read")) as client:
            assert {TOOLS[tool.name].permission for tool in (await client.list_tools()).tools} == {"read"}
            refused = await client.call_tool("memory_store", {"content": "x"})
            assert refused.structured_content["error"]["code"] == "forbidden"

    asyncio.run(check())
