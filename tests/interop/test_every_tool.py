import asyncio

import pytest
from mcp.client.streamable_http import streamable_http_client

from mcp import ClientSession, StdioServerParameters, stdio_client


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_python_client_calls_every_tool(transport, serve, stdio_command, calls):
    async def run():
        if transport == "http":
            connection = streamable_http_client(serve("--tools", "flat"))
        else:
            connection = stdio_client(StdioServerParameters(command=stdio_command[0], args=stdio_command[1:]))
        async with connection as streams, ClientSession(*streams) as session:
            await session.initialize()
            assert [tool.name for tool in (await session.list_tools()).tools] == [name for name, _, _ in calls]
            for name, arguments, expected in calls:
                reply = await session.call_tool(name, arguments)
                assert not reply.is_error
                assert expected in reply.content[0].text

    asyncio.run(asyncio.wait_for(run(), timeout=60))
