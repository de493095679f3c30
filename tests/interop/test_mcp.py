import asyncio
import json

import pytest

from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client


def in_session(sdl, store, steps, *flags):
    async def run():
        # Without a PATH there is no git either.
        server = StdioServerParameters(command=sdl, args=["--store", str(store), "serve", *flags], env={"PATH": ""})
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            await steps(session)

    asyncio.run(asyncio.wait_for(run(), timeout=60))


def test_the_official_client_gets_cards_from_the_store_alone(sdl, store):
    def files():
        return {path: path.stat().st_mtime_ns for path in store.rglob("*")}

    async def steps(session):
        found = await session.call_tool("sdl_symbol_search", {"query": "total"})
        symbol = found.content[0].text.split()[0]
        card = (await session.call_tool("sdl_symbol_getCard", {"symbolId": symbol})).content[0].text
        assert "def total(self, prices: list[int], tax: float = 0.2) -> float\nAdds up the prices.\n" in card
        assert "calls: rounded" in card
        cards = await session.call_tool("sdl.symbol.getCards", {"symbolIds": ["Till", "rounded"]})
        assert "members: total" in cards.content[0].text
        assert "callers: Till.total" in cards.content[0].text
        assert "3 symbols" in (await session.call_tool("sdl_repo_status", {})).content[0].text

    before = files()
    in_session(sdl, store, steps)
    assert files() == before


def test_schemas_are_flat_and_mistakes_leave_the_server_running(sdl, store):
    async def steps(session):
        tools = (await session.list_tools()).tools
        assert "sdl_symbol_getCard" in [tool.name for tool in tools]
        for tool in tools:
            schema = json.dumps(tool.input_schema)
            assert not any(mark in schema for mark in ('"$ref"', '"oneOf"', '"anyOf"', '"type": ['))
        assert (await session.call_tool("sdl_symbol_getCard", {"symbolId": "missing"})).is_error
        with pytest.raises(MCPError, match="no tool"):
            await session.call_tool("sdl_missing", {})
        assert not (await session.call_tool("sdl_repo_status", {})).is_error

    in_session(sdl, store, steps, "--tools", "flat")


def test_a_session_remembers_the_rungs_that_it_climbed(sdl, store):
    async def steps(session):
        hot_path = {"action": "code.getHotPath", "symbolId": "total", "identifiersToFind": ["tax"]}
        assert (await session.call_tool("sdl_code", hot_path)).content[0].text.startswith("denied")
        await session.call_tool("sdl_query", {"action": "symbol.getCard", "symbolId": "total"})
        assert "(1 + tax)" in (await session.call_tool("sdl_code", hot_path)).content[0].text

    in_session(sdl, store, steps, "--ladder", "enforce")
