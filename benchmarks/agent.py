"""An MCP client of a fresh index, and a real tokenizer for what it reads."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import ROOT, SDL, sdl


def exchange(process: "subprocess.Popen[str]", message: object) -> Any:
    assert process.stdin and process.stdout
    print(json.dumps(message), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


@dataclass
class Agent:
    store: Path
    server: "subprocess.Popen[str]"
    tokenizer: "subprocess.Popen[str]"

    def request(self, method: str, **params: object) -> Any:
        return exchange(self.server, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]

    def ask(self, action: str, **arguments: object) -> str:
        result = self.request("tools/call", name=action, arguments=arguments)
        return "\n".join(part["text"] for part in result["content"])

    def tokens(self, text: str) -> int:
        return int(exchange(self.tokenizer, text))


@contextmanager
def agent_on(corpus: Path) -> Iterator[Agent]:
    def start(*command: str | Path) -> "subprocess.Popen[str]":
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store"
        sdl(corpus, store, "build", "HEAD")
        with (
            start(SDL, "--store", store, "serve", "--audit-log", Path(folder) / "audit") as server,
            start(ROOT / "target/release/examples/count_tokens") as tokenizer,
        ):
            agent = Agent(store, server, tokenizer)
            client = {"name": "benchmark", "version": "1"}
            agent.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin, flush=True)
            yield agent
