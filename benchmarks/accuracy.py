#!/usr/bin/env python3
"""Score the call graph of each corpus against its compiler's, and each confidence against its precision."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from common import ROOT, run, sdl

CORPORA = ROOT / "benchmarks/corpora"


def score(name: str, lines: list[str]) -> dict[str, Any]:
    command = [sys.executable, "score.py", f"gold/{name}.calls.tsv", "-", "--json"]
    result: dict[str, Any] = json.loads(run(CORPORA, *command, given="\n".join(lines) + "\n"))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that corpora/fetch.py filled")
    parser.add_argument("--scip", type=Path, help="a folder of NAME.scip files; only those corpora are scored")
    arguments = parser.parse_args()
    right: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    print("| corpus | pairs | precision | recall | F1 |\n| --- | --: | --: | --: | --: |")
    for name in sorted(gold.name.split(".")[0] for gold in CORPORA.glob("gold/*.calls.tsv")):
        scip = arguments.scip and (arguments.scip / f"{name}.scip").resolve()
        if scip and not scip.exists():
            continue
        with tempfile.TemporaryDirectory() as store:
            sdl(arguments.corpora / name, Path(store), "build", *(["--scip", str(scip)] if scip else []))
            header, *edges = sdl(arguments.corpora / name, Path(store), "dump", "calls").splitlines()
        total = score(name, [header, *edges])
        print(f"| {name} | {total['gold']} | {total['precision']:.3f} | {total['recall']:.3f} | {total['f1']:.3f} |")
        for confidence in {edge.rsplit("\t", 1)[1] for edge in edges}:
            part = score(name, [header, *(edge for edge in edges if edge.endswith(f"\t{confidence}"))])
            right[confidence] += part["right"]
            wrong[confidence] += part["wrong"]
    print("\n| confidence | edges judged | right |\n| --: | --: | --: |")
    for confidence in sorted(right, reverse=True):
        if judged := right[confidence] + wrong[confidence]:
            print(f"| {confidence} | {judged} | {right[confidence] / judged:.3f} |")


if __name__ == "__main__":
    main()
