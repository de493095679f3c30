import asyncio
import contextlib
import http.client
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any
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


def post(url: str, body: bytes | dict[str, object], **headers: str) -> http.client.HTTPConnection:
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    sent = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
    connection.request("POST", "/mcp", sent, {**usual, **headers})
    return connection


def reply_on(connection: http.client.HTTPConnection) -> Any:
    with contextlib.closing(connection):
        return json.loads(connection.getresponse().read() or "null")


def call(tool: str, **arguments: object) -> dict[str, object]:
    return {"id": 7, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def long_call() -> dict[str, object]:
    """A workflow that works for many seconds, and only then writes to the audit log."""
    loops = " ".join(f"UNWIND l AS {name}" for name in "abcd")
    count = {"fn": "query_graph", "args": {"query": f"WITH {list(range(100))} AS l {loops} RETURN count(*)"}}
    return call("workflow", steps=[*[count] * 19, {"fn": "code.read", "args": {"file": "shop.py"}}])


def test_a_broken_request_gets_an_error(serve: Callable[..., str]) -> None:
    url = serve()
    for body, expected in [
        (b'{"jsonrpc":"2.0","id":1,"method":', (1, -32700)),
        (b"\xff", (None, -32700)),
        (b"[]", (None, -32600)),
        (b'{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{}}', (2, -32602)),
        (b'{"jsonrpc":"2.0","id":3,"method":"no/such"}', (3, -32601)),
    ]:
        reply = reply_on(post(url, body))
        assert (reply["id"], reply["error"]["code"]) == expected
    with contextlib.closing(post(url, b"{", Origin="https://elsewhere.test")) as foreign:
        assert foreign.getresponse().status == 403


def test_a_client_that_leaves_gives_up_its_turn(serve: Callable[..., str], tmp_path: Path) -> None:
    url = serve("--max-heavy-calls", "1")
    with contextlib.closing(post(url, long_call())):
        assert not reply_on(post(url, call("symbol.getCard", symbolId="total")))["result"]["isError"]
    assert not reply_on(post(url, call("query_graph", query="RETURN 1")))["result"]["isError"]
    assert not (tmp_path / "audit").exists()


def test_a_client_cancels_only_its_own_call(serve: Callable[..., str]) -> None:
    url = serve("--call-timeout", "3")

    def shake_hands() -> dict[str, str]:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        with contextlib.closing(post(url, {"id": 0, "method": "initialize", "params": hello})) as connection:
            return {"Mcp-Session-Id": connection.getresponse().headers["Mcp-Session-Id"]}

    tags = [shake_hands(), shake_hands()]
    first, second = (post(url, long_call(), **tag) for tag in tags)
    reply_on(post(url, call("symbol.getCard", symbolId="total")))
    reply_on(post(url, {"method": "notifications/cancelled", "params": {"requestId": 7}}, **tags[0]))
    assert reply_on(first)["error"]["code"] == -32800
    assert "deadline" in reply_on(second)["result"]["content"][0]["text"]
