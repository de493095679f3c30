#!/usr/bin/env python3
"""Times a live server from a save to the answer that has it, and what the check of the work tree costs a card.

Usage: live.py CLONE_OF_DJANGO [SDL]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from agent import Client, start
from common import SDL, clone, run

ROUNDS = 10
CARDS = 300
EDITED = "django/utils/text.py"
SYMBOL = f"{EDITED}:capfirst"
DRAFT = "still being linked"
# An agent thinks between its edits, and the server tidies meanwhile.
PAUSE_SECONDS = 1.0

# An edit gives the symbol whose card shows it, and a text that this card must then have.
Edit = Callable[[Path, int], tuple[str, str]]


def edit_body(tree: Path, number: int) -> tuple[str, str]:
    file = tree / EDITED
    header = "def capfirst(x):\n"
    before, after = file.read_text().split(header)
    file.write_text(f'{before}{header}    """Round {number} of edits."""\n{after.split(chr(10), 1)[1]}')
    return SYMBOL, f"Round {number} of edits"


def add_function(tree: Path, number: int) -> tuple[str, str]:
    with (tree / EDITED).open("a") as file:
        file.write(f"\n\ndef added_{number}(x):\n    return capfirst(x)\n")
    return f"{EDITED}:added_{number}", "capfirst"


def add_file(tree: Path, number: int) -> tuple[str, str]:
    path = f"django/utils/added_{number}.py"
    (tree / path).write_text("from django.utils.text import capfirst\n\n\ndef first(x):\n    return capfirst(x)\n")
    return f"{path}:first", "capfirst"


@contextmanager
def server(binary: Path, tree: Path, store: Path, *flags: str) -> Iterator[Client]:
    with start(binary, "-C", tree, "--store", store, "serve", *flags) as process:
        client = Client(process)
        about = {"name": "benchmark", "version": "1"}
        client.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin, flush=True)
        yield client


def settle(client: Client, symbol: str) -> None:
    """Asks until the answer comes from an index that is linked in full."""
    while any(state in client.ask("symbol.getCard", symbolId=symbol) for state in (DRAFT, "being built")):
        pass


def time_edits(client: Client, tree: Path, edit: Edit, first: int, is_hurried: bool) -> str:
    answered, settled = [], []
    for number in range(first, first + ROUNDS):
        symbol, expected = edit(tree, number)
        saved = time.perf_counter()
        reply = client.ask("symbol.getCard", symbolId=symbol)
        answered.append(time.perf_counter() - saved)
        if expected not in reply or "is behind" in reply:
            raise SystemExit(f"the first reply after {edit.__name__} lacks the edit:\n{reply}")
        if not is_hurried:
            if DRAFT in reply:
                settle(client, symbol)
            settled.append(time.perf_counter() - saved)
            time.sleep(PAUSE_SECONDS)
    linked = f"{median(settled):.2f} s" if settled else "-"
    return f"{median(answered):.2f} s | {max(answered):.2f} s | {linked}"


def median_milliseconds(action: Callable[[], object], times: int) -> str:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - started)
    return f"{median(seconds) * 1000:.2f} ms"


def time_card(binary: Path, tree: Path, store: Path, *flags: str) -> str:
    with server(binary, tree, store, *flags) as client:
        settle(client, SYMBOL)
        return median_milliseconds(lambda: client.ask("symbol.getCard", symbolId=SYMBOL), CARDS)


def time_command(binary: Path, tree: Path, store: Path, *flags: str) -> str:
    command: list[str | Path] = [binary, "-C", tree, "--store", store, "card", SYMBOL, *flags]
    return median_milliseconds(lambda: subprocess.run(command, capture_output=True, check=True), ROUNDS)


def megabytes(store: Path) -> str:
    return f"{sum(file.stat().st_size for file in store.rglob('*') if file.is_file()) / 1e6:.1f} MB"


def main(corpus: Path, binary: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tree, store = clone(corpus, Path(folder))
        # Git reads each file that is as new as its own index, until that is written again.
        time.sleep(1.1)
        run(tree, "git", "status")
        started = time.perf_counter()
        with server(binary, tree, store, "--live") as client:
            print(f"Handshake after {time.perf_counter() - started:.3f} s")
            settle(client, SYMBOL)
            print(f"First card after {time.perf_counter() - started:.1f} s, with a store of {megabytes(store)}")
            print("| Edit | Answer, median | Slowest | Linked in full, median |\n| --- | --- | --- | --- |")
            print(f"| Inside a function | {time_edits(client, tree, edit_body, 0, False)} |")
            print(f"| A new function | {time_edits(client, tree, add_function, 0, False)} |")
            print(f"| A new file | {time_edits(client, tree, add_file, 0, False)} |")
            print(f"| New functions without a pause | {time_edits(client, tree, add_function, ROUNDS, True)} |")
            settle(client, SYMBOL)
        print(f"Store after {4 * ROUNDS} edits: {megabytes(store)}")

        print(f"Card from a live server: {time_card(binary, tree, store, '--live')}")
        run(tree, binary, "--store", store, "build", "HEAD")
        print(f"Card from a server that warns: {time_card(binary, tree, store)}")
        print(f"Card from a server with --index: {time_card(binary, tree, store, '--index', 'HEAD')}")
        print(f"`sdl card`, which warns: {time_command(binary, tree, store)}")
        print(f"`sdl card --index HEAD`: {time_command(binary, tree, store, '--index', 'HEAD')}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve() if len(sys.argv) > 2 else SDL)
