#!/usr/bin/env python3
"""Count how many real uses of a symbol `sdl references` lists, as references or as candidates.

It samples symbols whose name no other symbol has, and takes every line of any text file that has the name as a whole
word. A reference counts as real. Any other line counts as `labels/references/PROJECT.tsv` says, where PROJECT is the
name of the checkout's folder. A line is real if it must change when the symbol is renamed, or the program breaks.
"""

import argparse
import csv
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import ROOT, sdl

Row = dict[str, str]
Place = tuple[str, int]

LABELS = ROOT / "benchmarks/labels/references"
KINDS = {"field", "variant", "method", "function", "class", "interface", "enum", "constant", "macro"}
# Each match is labelled, so a name that is everywhere would take up the whole sample.
MAX_MATCHES = 30
NAME = re.compile(r"\w+")


class Match(NamedTuple):
    symbol: str
    path: str
    line: int
    listed: str
    """`reference`, the `why` of a candidate, or `unlisted`."""


def read_rows(text: str) -> list[Row]:
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def lines_of(file: Path) -> list[str]:
    return file.read_bytes().decode(errors="replace").split("\n")


def places_by_word(tree: Path, store: Path) -> dict[str, set[Place]]:
    places: dict[str, set[Place]] = defaultdict(set)
    for file in read_rows(sdl(tree, store, "dump", "files")):
        if file["status"] != "skipped":
            for number, line in enumerate(lines_of(tree / file["path"]), start=1):
                for word in NAME.findall(line):
                    places[word].add((file["path"], number))
    return places


def sample(tree: Path, store: Path, size: int) -> list[tuple[str, set[Place]]]:
    """Some symbols, each with the matches of its name apart from its own declaration."""
    places = places_by_word(tree, store)
    symbols = read_rows(sdl(tree, store, "dump", "symbols"))
    names = Counter(symbol["qualified"].split(".")[-1] for symbol in symbols)
    eligible = []
    for symbol in symbols:
        name = symbol["qualified"].split(".")[-1]
        matches = places.get(name, set())
        if symbol["kind"] not in KINDS or names[name] > 1 or not 1 < len(matches) <= MAX_MATCHES:
            continue
        own_lines = range(int(symbol["start"]), int(symbol["end"]) + 1)
        inside = sorted((path, line) for path, line in matches if path == symbol["path"] and line in own_lines)
        eligible.append((symbol["id"], matches - set(inside[:1])))
    # Each symbol's rank follows from its id alone, so the labels still fit when sdl finds more or fewer symbols.
    eligible.sort(key=lambda entry: random.Random(entry[0]).random())
    return eligible[:size]


def matches_of(tree: Path, store: Path, size: int) -> Iterator[Match]:
    for symbol, places in sample(tree, store, size):
        answer = json.loads(sdl(tree, store, "references", "--json", "--", symbol))
        listed = {(use["file"], use["line"]): use["why"] for use in answer["candidates"]}
        listed |= {(use["file"], use["line"]): "reference" for use in answer["references"]}
        for path, line in sorted(places):
            yield Match(symbol, path, line, listed.get((path, line), "unlisted"))


def read_labels(project: str) -> dict[tuple[str, str, int], str]:
    file = LABELS / f"{project}.tsv"
    labels = {}
    for row in read_rows(file.read_text()) if file.exists() else []:
        for line in row["lines"].split(","):
            labels[row["symbol"], row["path"], int(line)] = row["label"]
    return labels


def measure(tree: Path, store: Path, size: int, shows_lines: bool) -> Counter[tuple[str, str]]:
    """How many matches there are in each list with each label."""
    labels = read_labels(tree.resolve().name)
    counts: Counter[tuple[str, str]] = Counter()
    for symbol, path, line, listed in matches_of(tree, store, size):
        label = "real" if listed == "reference" else labels.get((symbol, path, line), "unlabelled")
        counts[listed if listed in ("reference", "unlisted") else "candidate", label] += 1
        if shows_lines and (label == "unlabelled" or (label == "real" and listed == "unlisted")):
            print(label, listed, symbol, path, line, lines_of(tree / path)[line - 1].strip()[:160], sep="\t")
    return counts


def table_row(project: str, counts: Counter[tuple[str, str]]) -> str:
    references, candidates, missed = (counts[listed, "real"] for listed in ("reference", "candidate", "unlisted"))
    real = references + candidates + missed
    unlabelled = counts["candidate", "unlabelled"] + counts["unlisted", "unlabelled"]
    share = f"{(real - missed) / max(real, 1):.1%}"
    cells = [project, counts.total(), real, references, candidates, share, counts["candidate", "other"], unlabelled]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+", help="checkouts of any projects")
    parser.add_argument("--sample", type=int, default=80, help="how many symbols of each to check")
    parser.add_argument("--show", action="store_true", help="print the missed uses, and the lines that have no label")
    arguments = parser.parse_args()
    print("| Project | Matches | Real | References | Real candidates | Listed | Other candidates | Unlabelled |")
    print("| --- |" + " --: |" * 7)
    for tree in arguments.trees:
        with tempfile.TemporaryDirectory() as store:
            sdl(tree, Path(store), "build")
            print(table_row(tree.resolve().name, measure(tree, Path(store), arguments.sample, arguments.show)))


if __name__ == "__main__":
    main()
