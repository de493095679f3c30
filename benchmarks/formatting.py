#!/usr/bin/env python3
"""Run a formatter over a corpus, and list the signature and body changes that `sdl delta` then reports.

Each is shown with the tokens that the formatter added or removed, apart from quotes, commas,
semicolons and round brackets. A change without any such token is a false alarm.
"""

import argparse
import json
import re
import shlex
import tempfile
from collections import Counter
from pathlib import Path

from common import clone, run, sdl

TOKEN = re.compile(r"\w+|[^\s\w\"',;()\\]")


def tokens(tree: Path, store: Path, index: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    files: dict[str, list[str]] = {}
    for row in sdl(tree, store, "dump", "symbols", "--index", index).splitlines()[1:]:
        symbol, path, _, _, start, end = row.split("\t")
        lines = files.get(path) or files.setdefault(path, (tree / path).read_text().splitlines())
        found[symbol] = TOKEN.findall("\n".join(lines[int(start) - 1 : int(end)]))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("formatter", help="a command that rewrites the files of the current folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tree, store = clone(arguments.corpus, Path(folder))
        before = tokens(tree, store, json.loads(sdl(tree, store, "build", "--json"))["index"])
        run(tree, *shlex.split(arguments.formatter))
        after = tokens(tree, store, json.loads(sdl(tree, store, "build", "--json"))["index"])
        pack = json.loads(sdl(tree, store, "delta", "HEAD", "--format", "json"))
    changes = [change for change in pack["changes"] if change["aspects"] != ["doc"]]
    false_alarms = 0
    for change in changes:
        old, new = before.get(change["symbol"], []), after.get(change["symbol"], [])
        false_alarms += old == new
        removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
        print(change["symbol"], "FALSE ALARM" if old == new else f"-{[*removed][:6]} +{[*added][:6]}")
    print(f"{len(pack['files'])} files reformatted: {len(changes)} changes, {false_alarms} of them false alarms")
    return 1 if false_alarms or not pack["files"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
