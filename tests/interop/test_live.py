"""The official client against a server that has no index yet, on both transports."""

import asyncio
import contextlib
import fcntl
import shutil
import subprocess
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
import tiny_bert
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from mcp import ClientSession, StdioServerParameters

FROZEN = Path(__file__).parents[1] / "frozen/models-1"
CARD = {"action": "symbol.getCard", "symbolId": "weigh"}


@contextlib.asynccontextmanager
async def session_with(transport: str, command: list[str]) -> AsyncIterator[ClientSession]:
    with contextlib.ExitStack() as stack:
        if transport == "stdio":
            connection = stdio_client(StdioServerParameters(command=command[0], args=command[1:]))
        else:
            server = stack.enter_context(subprocess.Popen([*command, "--http", "0"], stderr=subprocess.PIPE, text=True))
            stack.callback(server.kill)
            assert server.stderr
            connection = streamable_http_client(server.stderr.readline().split()[-1])
        async with connection as streams, ClientSession(*streams) as session:
            await session.initialize()
            assert len((await session.list_tools()).tools) == 4
            yield session


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_server_that_only_reads_says_what_to_build(sdl: str, tmp_path: Path, transport: str) -> None:
    (tmp_path / "a.py").write_text("def weigh(): pass\n")

    async def run() -> None:
        async with session_with(transport, [sdl, "-C", str(tmp_path), "serve"]) as session:
            assert "run `sdl build`" in str(await session.call_tool("sdl_query", CARD))
            await asyncio.to_thread(subprocess.run, [sdl, "-C", tmp_path, "build"], check=True)
            assert "a.py:weigh" in str(await session.call_tool("sdl_query", CARD))
            (tmp_path / "a.py").write_text("")
            assert "a.py has changed" in str(await session.call_tool("sdl_query", CARD))

    asyncio.run(asyncio.wait_for(run(), timeout=60))


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_live_server_reports_progress_and_follows_an_edit(sdl: str, tmp_path: Path, transport: str) -> None:
    (tmp_path / "a.py").write_text("def weigh(): pass\n")
    (tmp_path / ".sdl").mkdir()
    messages = []
    # The build waits for the store's lock, which is given up at the first notification.
    with (tmp_path / ".sdl/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)

        async def note(progress: float, total: float | None, message: str | None) -> None:
            messages.append(message)
            fcntl.flock(lock, fcntl.LOCK_UN)

        async def run() -> None:
            async with session_with(transport, [sdl, "-C", str(tmp_path), "serve", "--live"]) as session:
                assert "a.py:weigh" in str(await session.call_tool("sdl_query", CARD, progress_callback=note))
                (tmp_path / "a.py").rename(tmp_path / "b.py")
                assert "b.py:weigh" in str(await session.call_tool("sdl_query", CARD))

        asyncio.run(asyncio.wait_for(run(), timeout=60))
    assert messages[0] == "Indexing: listing the files"


def test_summaries_and_vectors_outlast_an_edit(sdl: str, tmp_path: Path) -> None:
    tree = shutil.copytree(FROZEN / "tree", tmp_path / "tree")
    model = tiny_bert.save(tmp_path / "tiny")
    in_tree = ["env", f"SDL_MODELS={tmp_path / 'models'}", sdl, "-C", str(tree)]
    subprocess.run([*in_tree, "import", FROZEN / "app.sdl"], check=True)

    async def run() -> None:
        async with session_with("stdio", [*in_tree, "serve", "--live"]) as session:

            async def ask(action: str, **arguments: str) -> str:
                return str(await session.call_tool("sdl_query", {"action": action, **arguments}))

            (tree / "more.py").write_text("def erase(): ...\n")
            assert "Handles send_invoice." in await ask("symbol.getCard", symbolId="send_invoice")
            assert "more.py" not in await ask("symbol.search", query="delete")
            # The server takes up vectors that are made while it runs, and carries them on.
            await asyncio.to_thread(subprocess.run, [*in_tree, "build"], check=True)
            await asyncio.to_thread(subprocess.run, [*in_tree, "embed", "--model", model], check=True)
            assert "more.py" in await ask("symbol.search", query="delete")
            (tree / "other.py").write_text("def unrelated(): ...\n")
            assert "more.py" in await ask("symbol.search", query="delete")

    asyncio.run(asyncio.wait_for(run(), timeout=60))
