#!/usr/bin/env python3
"""Measures one HTTP server under 32 clients: 28 ask about the whole graph without pause, and 4 ask for cards.

Usage: shared_server.py CORPUS [--sdl BINARY] [--seconds N]. It reads /proc, so it needs Linux.
"""

import argparse
import http.client
import itertools
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from common import SDL, run

HEAVY_CLIENTS = 28
CARD_CLIENTS = 4
SYMBOLS = 40
PAUSE_BETWEEN_CARDS = 0.02
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

# The first two run until their budget of memory is spent.
QUERIES = [
    "MATCH (a:Method), (b:Method) RETURN a.name, b.name ORDER BY a.name",
    "MATCH (a:Method), (b:Method) RETURN DISTINCT a, b",
    "MATCH (a)-[:CALLS]->(b) RETURN b.name, count(a) AS callers ORDER BY callers DESC",
    "MATCH (a)-[:CALLS*1..3]->(b) RETURN a.name, count(b) AS reach ORDER BY reach DESC",
]
HEAVY: list[tuple[str, Mapping[str, object]]] = [
    *(("query_graph", {"query": query}) for query in QUERIES),
    ("search_graph", {"minDegree": 3}),
    ("get_architecture", {}),
    ("find_dead_code", {}),
    ("find_duplicates", {}),
]

# For each card that was asked for, its symbol and the milliseconds that it took.
Times = list[tuple[str, float]]


def send(connection: http.client.HTTPConnection, tool: str, arguments: dict[str, object]) -> None:
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    connection.request("POST", "/mcp", json.dumps(request).encode(), HEADERS)


def ask(connection: http.client.HTTPConnection, tool: str, arguments: dict[str, object]) -> Any:
    send(connection, tool, arguments)
    return json.loads(connection.getresponse().read())["result"]


def time_cards(address: str, symbols: list[str], seconds: float) -> Times:
    times = []
    end = time.monotonic() + seconds
    with closing(http.client.HTTPConnection(address)) as connection:
        while time.monotonic() < end:
            symbol = random.choice(symbols)
            started = time.perf_counter()
            result = ask(connection, "symbol.getCard", {"symbolId": symbol})
            times.append((symbol, 1000 * (time.perf_counter() - started)))
            assert not result["isError"], result
            time.sleep(PAUSE_BETWEEN_CARDS)
    return times


def ask_heavily(address: str, client: int, seconds: float) -> Counter[str]:
    """How the calls ended. Each has a limit of its own, so that no kept reply can answer it."""
    endings: Counter[str] = Counter()
    end = time.monotonic() + seconds
    with closing(http.client.HTTPConnection(address)) as connection:
        for turn in itertools.count():
            if time.monotonic() >= end:
                break
            tool, arguments = HEAVY[(client + turn) % len(HEAVY)]
            result = ask(connection, tool, {**arguments, "limit": 1 + client + turn * HEAVY_CLIENTS})
            endings[result["content"][0]["text"].splitlines()[0] if result["isError"] else "answered"] += 1
    return endings


def cards_in_processes(pool: ProcessPoolExecutor, address: str, symbols: list[str], seconds: float) -> Times:
    clients = [pool.submit(time_cards, address, symbols, seconds) for _ in range(CARD_CLIENTS)]
    return [timed for client in clients for timed in client.result()]


def processor_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def work_after_leaving(address: str, pid: int) -> float:
    """The processor seconds that the server spends once 16 clients have left in the middle of their calls."""
    connections = [http.client.HTTPConnection(address) for _ in range(16)]
    for limit, connection in enumerate(connections, 1):
        send(connection, "query_graph", {"query": QUERIES[0], "limit": limit})
    time.sleep(0.2)
    for connection in connections:
        connection.close()
    at_leaving = last = processor_seconds(pid)
    while True:
        time.sleep(1)
        if processor_seconds(pid) == last:
            return last - at_leaving
        last = processor_seconds(pid)


def p99(values: list[float]) -> float:
    return quantiles(values, n=100)[-1]


def measure(address: str, pid: int, symbols: list[str], seconds: float) -> None:
    with ProcessPoolExecutor(CARD_CLIENTS) as processes:
        cards_in_processes(processes, address, symbols, 2)
        idle = cards_in_processes(processes, address, symbols, seconds / 3)
        with ThreadPoolExecutor(HEAVY_CLIENTS) as threads:
            heavy = [threads.submit(ask_heavily, address, client, seconds) for client in range(HEAVY_CLIENTS)]
            loaded = cards_in_processes(processes, address, symbols, seconds)
    # Some cards take far longer than others, so each is compared with itself.
    usual = {symbol: median(taken for asked, taken in idle if asked == symbol) for symbol, _ in idle}
    for name, times in [("idle", idle), ("loaded", loaded)]:
        milliseconds = [taken for _, taken in times]
        ratios = [taken / usual[symbol] for symbol, taken in times if symbol in usual]
        print(f"{name}: {len(times)} cards, median {median(milliseconds):.1f} ms, p99 {p99(milliseconds):.1f} ms")
        print(f"{name}: p99 of a card's time over its own idle median {p99(ratios):.1f}")
    for ending, count in sum((client.result() for client in heavy), Counter[str]()).most_common():
        print(f"{count} heavy calls: {ending}")
    print(f"work after 16 clients left: {work_after_leaving(address, pid):.2f} s")
    kibibytes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
    print(f"peak memory {int(kibibytes['VmHWM']) >> 10} MiB, at rest {int(kibibytes['VmRSS']) >> 10} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sdl", type=Path, default=SDL)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sdl: list[str | Path] = [options.sdl.resolve(), "--store", Path(folder) / "store"]
        run(options.corpus, *sdl, "build")
        rows = [line.split("\t") for line in run(options.corpus, *sdl, "dump", "symbols").splitlines()]
        ids = [row[0] for row in rows if row[3] in ("function", "method", "class")]
        symbols = random.Random(1).sample(ids, min(SYMBOLS, len(ids)))
        command = [*sdl, "serve", "--http", "0", "--audit-log", Path(folder) / "audit"]
        with subprocess.Popen(command, cwd=options.corpus, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                address = re.findall(r"http://(.*)/mcp", server.stderr.readline())[0]
                measure(address, server.pid, symbols, options.seconds)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
