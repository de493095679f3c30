#!/usr/bin/env python3
"""Makes tasks for localize.py from the newest fix commits of some clones, and prints them as a table.

A commit is taken if its message speaks of a fix at some length, and it changes one file of code apart from tests, and
at most three functions there. The message stands in for the issue.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from common import run, sdl

LEAST_WORDS = 20
MOST_FUNCTIONS = 3
FIX = re.compile(r"\b(fix(es|ed)?|bug|panic|crash|regression)\b", re.IGNORECASE)
NO_FIX = re.compile(r"\b(typos?|lint(er|ing)?|revert|bump|spelling|comments?|docs?)\b", re.IGNORECASE)
CODE = re.compile(r"\.(go|tsx?|js)$")
TEST = re.compile(r"_test\.go$|\.(test|spec)\.|(^|/)(tests?|__tests__|testdata|playground)/")
TRAILER = re.compile(r"^([\w-]+-by:|-{3,}$).*", re.IGNORECASE | re.MULTILINE)
# A subject such as `fix(router): ...` or `archiver: ...` names the package, which someone who reports a bug would not.
SCOPE = re.compile(r"^(\* )?[\w./,-]+(\([^)]*\))?!?: ", re.MULTILINE)


def task_text(clone: Path, commit: str) -> str:
    message = run(clone, "git", "log", "-1", "--format=%B", commit)
    return SCOPE.sub("", TRAILER.sub("", message)).strip()


def fixes(clone: Path) -> Iterator[tuple[str, str]]:
    """Each commit that looks like a fix of one file, with that file."""
    log = run(clone, "git", "log", "--no-merges", "--no-renames", "-4000", "--format=%x00%H%x01%B%x01", "--name-status")
    for entry in log.split("\0")[1:]:
        commit, message, changes = entry.split("\1")
        if not FIX.search(message) or NO_FIX.search(message.splitlines()[0]):
            continue
        code = [line for line in changes.splitlines() if CODE.search(line) and not TEST.search(line[2:])]
        if len(code) == 1 and code[0].startswith("M") and len(task_text(clone, commit).split()) >= LEAST_WORDS:
            yield commit, code[0][2:]


def tasks(clone: Path, store: Path) -> Iterator[list[str]]:
    for commit, file in fixes(clone):
        changes = json.loads(sdl(clone, store, "delta", f"{commit}~", commit, "--format", "json"))["changes"]
        before = sdl(clone, store, "dump", "symbols", "--index", f"{commit}~")
        symbols = (line.split("\t") for line in before.splitlines())
        callables = {row[0] for row in symbols if row[1] == file and row[3] in {"function", "method", "constructor"}}
        functions = [change["symbol"] for change in changes if change["change"] == "modified"]
        functions = [symbol for symbol in functions if symbol in callables and " " not in symbol]
        if 1 <= len(functions) <= MOST_FUNCTIONS:
            yield [clone.name, commit[:12], file, " ".join(functions)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=40, help="the most tasks from one clone")
    options = parser.parse_args()
    print("repository", "commit", "files", "functions", sep="\t")
    for clone in options.clones:
        with tempfile.TemporaryDirectory() as store:
            for task in islice(tasks(clone, Path(store)), options.each):
                print(*task, sep="\t", flush=True)


if __name__ == "__main__":
    main()
