#!/usr/bin/env python3
"""Trace requests from the interface to the database, and score dead code, in local clones of applications.

`traces.tsv` names the clones, each with a form or component and the table that it writes. `labels/dead_code.tsv` says
of each listed symbol whether it is really unused. No code of the applications is run.
"""

import argparse
import csv
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import ROOT, run, sdl

SAMPLE_SIZE = 100


def rows(name: str) -> list[dict[str, str]]:
    with (ROOT / "benchmarks" / name).open() as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def call(clone: Path, store: Path, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(sdl(clone, store, "call", tool, json.dumps(arguments)))
    return result


def build(clone: Path, store: Path, commit: str) -> None:
    if not run(clone, "git", "rev-parse", "HEAD").startswith(commit):
        raise SystemExit(f"{clone} is at another commit; run `git checkout {commit}` there")
    sdl(clone, store, "build")


def trace(clones: Path, stores: Path) -> None:
    print("| Application | Table | Way |\n| --- | --- | --- |")
    for row in rows("traces.tsv"):
        clone, store = clones / row["clone"], stores / row["clone"]
        build(clone, store, row["commit"])
        asked = {"functionName": row["start"], "mode": "cross_service", "direction": "outbound"}
        ways = call(clone, store, "trace_call_path", asked)["tables"]
        written = [way for way in ways if way["table"] == f"table:{row['table']}" and way["kind"] == "WRITES"]
        steps = " > ".join(written[0]["path"]) if written else "MISSED"
        print(f"| {row['clone']} | {row['table']} | {steps} |")


def dead_code(clone: Path, store: Path) -> list[str]:
    listed: list[str] = []
    cursor = ""
    while cursor is not None:
        page = call(clone, store, "find_dead_code", {"cursor": cursor})
        listed += [result["symbolId"] for result in page["results"]]
        cursor = page["cursor"]
    return listed


def score_dead_code(clones: Path, stores: Path) -> None:
    labels = rows("labels/dead_code.tsv")
    is_unused = {(label["clone"], label["symbol"]): label["unused"] == "yes" for label in labels}
    listed: list[tuple[str, str]] = []
    for name, commit in sorted({(label["clone"], label["commit"]) for label in labels}):
        build(clones / name, stores / name, commit)
        listed += [(name, symbol) for symbol in dead_code(clones / name, stores / name)]
    sample = random.Random(0).sample(listed, min(SAMPLE_SIZE, len(listed)))
    for name, symbol in sample:
        if (name, symbol) not in is_unused:
            print(f"not labelled, and counted as wrong: {name} {symbol}", file=sys.stderr)
    right = sum(is_unused.get(result, False) for result in sample)
    print(f"dead code: {len(listed)} listed; {right} of {len(sample)} sampled are unused")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["traces", "dead-code"])
    parser.add_argument("clones", type=Path, help="the folder that holds the clones")
    arguments = parser.parse_args()
    measure = trace if arguments.measure == "traces" else score_dead_code
    with tempfile.TemporaryDirectory() as stores:
        measure(arguments.clones.resolve(), Path(stores))


if __name__ == "__main__":
    main()
