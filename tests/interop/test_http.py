import asyncio
import contextlib
import http.client
import json
import subprocess
from urllib.parse import urlsplit

from mcp.client.streamable_http import streamable_http_client

from mcp import ClientSession

WINDOW = {"symbolId": "total", "reason": "check the tax", "expectedLines": 10, "identifiersToFind": ["tax"]}


def status(url, padding="", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}) + padding
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with contextlib.closing(connection):
        # The server may refuse and close before the whole body is sent.
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            connection.request("POST", "/mcp", body, {**usual, **headers})
        return connection.getresponse().status


def test_the_official_client_climbs_an_enforced_ladder_with_proof(serve):
    async def run(url):
        async with streamable_http_client(url) as streams, ClientSession(*streams) as session:
            await session.initialize()
            names = [tool.name for tool in (await session.list_tools()).tools]
            assert names == ["sdl_query", "sdl_code", "sdl_repo", "sdl_agent"]

            async def window(**more):
                return (
                    (await session.call_tool("sdl_code", {"action": "code.needWindow", **WINDOW, **more}))
                    .content[0]
                    .text
                )

            tool, advice = (await window()).split("nextBestAction: ")[1].split(" ", 1)
            skeleton = (await session.call_tool(tool, json.JSONDecoder().raw_decode(advice)[0])).content[0].text
            assert (await window()).startswith("denied")
            assert "Adds up the prices" in await window(proof=skeleton.split("etag ")[1].split()[0])
            assert "4 calls" in (await session.call_tool("sdl_repo", {"action": "usage.stats"})).content[0].text

    asyncio.run(asyncio.wait_for(run(serve("--ladder", "enforce")), timeout=60))


def test_foreign_pages_and_huge_requests_are_refused(serve):
    url = serve()
    assert status(url) == 200
    assert status(url, Origin="http://localhost:6274") == 200
    assert status(url, Origin="https://elsewhere.test") == 403
    assert status(url, Host="elsewhere.test") == 403
    assert status(url, padding=" " * (1 << 20)) == 413


def test_the_token_and_the_rate_are_checked(serve):
    url = serve("--max-rate", "1", token="open-sesame")
    assert [status(url), status(url, Authorization="Bearer wrong")] == [401, 401]
    statuses = [status(url, Authorization="Bearer open-sesame") for _ in range(20)]
    assert statuses[0] == 200
    assert 429 in statuses


def test_an_open_address_needs_a_token(sdl, store):
    command = [sdl, "--store", store, "serve", "--http", "0.0.0.0:0"]
    result = subprocess.run(command, capture_output=True, text=True, env={}, timeout=30, check=False)
    assert result.returncode == 2
    assert "SDL_HTTP_TOKEN" in result.stderr
