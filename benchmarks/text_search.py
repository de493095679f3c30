#!/usr/bin/env python3
"""Compares `search_code` with ripgrep: `time` on a large tree, and `size` of the replies on any trees."""

import argparse
import json
import os
import random
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from common import SDL, run

THREADS = "2"
RUNS = 5
NAMES = 30
SEVERAL_LINES = 5
# Each is a pattern for Linux, with ripgrep's flag for how to read it.
PATTERNS = [
    ("-F", "tcp_rcv_established"),
    ("-F", "no such text anywhere"),
    ("-F", "Out of memory: Killed"),
    ("-F", "zqx"),
    ("-F", "set_device_state"),
    ("-F", "kmalloc_array"),
    ("-F", "spin_lock_irqsave"),
    ("-F", "return"),
    ("-Fi", "pm_resume"),
    ("", r"ERR_SYS|PME_TURN_OFF|LINK_REQ_RST|CFG_BME_EVT"),
    ("", r"\w+_RESUME\b"),
    ("", r"^static int \w+_probe\("),
    ("", r"kfree\(.*->name\)"),
    ("", r"0x[0-9a-f]{8}"),
    ("", r"\w{5}\s+\w{5}\s+\w{5}\s+\w{5}\s+\w{5}"),
]


def call(binary: Path, store: Path, arguments: dict[str, Any], *flags: str) -> str:
    """Asks from a folder that has no checkout."""
    command = ["--store", str(store), "--threads", THREADS, "call", *flags, "search_code", json.dumps(arguments)]
    with tempfile.TemporaryDirectory() as folder:
        return run(Path(folder), binary, *command)


def ripgrep(tree: Path, *arguments: str) -> bytes:
    command = ["rg", "--no-config", "--threads", THREADS, "--hidden", "--glob", "!.git", *arguments]
    return subprocess.run(command, cwd=tree, stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """The medians of the time that passes and of the processor time, after a run that warms the cache."""
    work()
    passed, used = [], []
    for _ in range(RUNS):
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        work()
        passed.append(time.perf_counter() - started)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        used.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return median(passed), median(used)


def time_row(binary: Path, tree: Path, store: Path, flags: str, pattern: str) -> str:
    arguments = {"pattern": pattern, "regex": "F" not in flags, "ignoreCase": "i" in flags}
    grep = [*flags.split(), "--no-ignore", "--line-number", "--regexp", pattern]
    found = json.loads(call(binary, store, arguments))
    ours = seconds(lambda: call(binary, store, arguments, "--text"))
    theirs = seconds(lambda: ripgrep(tree, *grep))
    lines = f"{found['matchingLines']:,}{'+' if found['stoppedAt'] else ''}"
    their_lines = ripgrep(tree, *grep).count(b"\n")
    shown = f"{flags} {pattern}".strip().replace("|", r"\|")
    times = " | ".join(f"{wall:.2f} ({processor:.2f})" for wall, processor in (ours, theirs))
    return f"| `{shown}` | {lines} | {their_lines:,} | {times} |"


def whole_reply(binary: Path, store: Path, pattern: str) -> tuple[str, int]:
    """The text of all pages, with every line listed, and the number of matching lines."""
    arguments: dict[str, Any] = {"pattern": pattern, "includeGenerated": True}
    text = ""
    while True:
        text += call(binary, store, arguments, "--text")
        page = json.loads(call(binary, store, arguments))
        if not page["hasMore"]:
            return text, page["matchingLines"]
        arguments["cursor"] = page["cursor"]


def size_row(binary: Path, tree: Path, store: Path) -> str:
    """Searches for the names of random symbols. Only those that both tools find on as many lines are compared."""
    run(tree, binary, "--store", store, "build")
    rows = [line.split("\t") for line in run(tree, binary, "--store", store, "dump", "symbols").splitlines()[1:]]
    names = sorted({name for row in rows if re.fullmatch(r"\w{6,}", name := row[2].rsplit(".", 1)[-1])})
    sizes = []
    for name in random.Random(1).sample(names, min(NAMES, len(names))):
        ours, lines = whole_reply(binary, store, name)
        theirs = ripgrep(tree, "--fixed-strings", "--line-number", "--regexp", name).decode(errors="replace")
        if theirs.count("\n") == lines:
            sizes.append((len(ours), len(theirs), lines))
    longer = [size for size in sizes if size[2] >= SEVERAL_LINES]
    return f"| {tree.name} | {compared(sizes)} | {compared(longer)} |"


def compared(sizes: list[tuple[int, int, int]]) -> str:
    ours, theirs = (sum(size[column] for size in sizes) for column in (0, 1))
    return f"{len(sizes)} | {ours / max(theirs, 1):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["time", "size"])
    parser.add_argument("trees", type=Path, nargs="+", metavar="TREE")
    parser.add_argument("--store", type=Path, help="for `time`: a store that has the index of the tree")
    parser.add_argument("--sdl", type=Path, default=SDL)
    options = parser.parse_args()
    binary = options.sdl.resolve()
    if options.measure == "size":
        print(f"| Repository | Names | Against `rg -n` | With {SEVERAL_LINES} lines or more | Against `rg -n` |")
        print("| --- | --: | --: | --: | --: |")
        for tree in options.trees:
            with tempfile.TemporaryDirectory() as store:
                print(size_row(binary, tree.resolve(), Path(store)), flush=True)
        return
    if options.store is None:
        parser.error("`time` needs --store")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(THREADS)])
    print("| Pattern | Lines, sdl | Lines, rg | Seconds, sdl | Seconds, rg |\n| --- | --: | --: | --: | --: |")
    for flags, pattern in PATTERNS:
        print(time_row(binary, options.trees[0], options.store.resolve(), flags, pattern), flush=True)


if __name__ == "__main__":
    main()
