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


def start(*command: str | Path) -> "subprocess.Popen[str]":
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


@dataclass
class Client:
    process: "subprocess.Popen[str]"

    def request(self, method: str, **params: object) -> Any:
        return exchange(self.process, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]

    def ask(self, action: str, **arguments: object) -> str:
        result = self.request("tools/call", name=action, arguments=arguments)
        return "\n".join(part["text"] for part in result["content"])


@dataclass
class Agent(Client):
    store: Path
    tokenizer: "subprocess.Popen[str]"

    def tokens(self, text: str) -> int:
        return int(exchange(self.tokenizer, text))


@contextmanager
def server_on(store: Path) -> Iterator[Client]:
    # In a checkout, the server might compare it with the index and add a notice to each reply.
    elsewhere = ["-C", str(store.parent)]
    with start(SDL, *elsewhere, "--store", store, "serve", "--audit-log", store.with_suffix(".audit")) as process:
        client = Client(process)
        about = {"name": "benchmark", "version": "1"}
        client.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin, flush=True)
        yield client


@contextmanager
def agent_on(corpus: Path) -> Iterator[Agent]:
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store"
        sdl(corpus, store, "build", "HEAD")
        with server_on(store) as client, start(ROOT / "target/release/examples/count_tokens") as tokenizer:
            yield Agent(client.process, store, tokenizer)
