#!/usr/bin/env python3
"""Check that `sdl references` lists the uses that a text search finds, as references or as candidates.

It samples fields, methods and functions whose name no other symbol has. A match counts as a use if it stands outside
comments and strings, in a file of the same language, and has the shape of one: `.name` for a member, `name(` otherwise.
"""

import argparse
import csv
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from common import sdl

Row = dict[str, str]
Place = tuple[str, int]

MEMBER_KINDS = {"field", "variant", "method"}
# Shorter names are too often those of a dependency's members, which are no uses.
MIN_NAME_LENGTH = 8
SAME_LANGUAGE = {"tsx": "typescript", "javascript": "typescript", "kotlin": "java", "cpp": "c"}
QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
HASH_PROSE = re.compile(r'"""[\s\S]*?"""|' + QUOTED + r"|#.*")
SLASH_PROSE = re.compile(r"/\*[\s\S]*?\*/|" + QUOTED + r"|//.*")
MEMBER_USE = re.compile(r"(?:(?<!\.)\.|->|::)(\w+[?!]?)")
CALL = re.compile(r"(\w+[?!]?)\(")


def table(tree: Path, store: Path, name: str) -> list[Row]:
    return list(csv.DictReader(sdl(tree, store, "dump", name).splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def code_lines(text: str, language: str) -> list[str]:
    prose = HASH_PROSE if language in ("python", "ruby") else SLASH_PROSE
    return prose.sub(lambda found: " " + "\n" * found[0].count("\n"), text).split("\n")


def matches(tree: Path, languages: dict[str, str]) -> dict[tuple[str, str, bool], set[Place]]:
    """The places that look like uses, by language, by name, and by whether they name a member."""
    places: dict[tuple[str, str, bool], set[Place]] = defaultdict(set)
    for path, language in languages.items():
        for number, line in enumerate(code_lines((tree / path).read_text(errors="replace"), language), start=1):
            for is_member, pattern in ((True, MEMBER_USE), (False, CALL)):
                for name in pattern.findall(line):
                    places[language, name if language == "ruby" else name.rstrip("?!"), is_member].add((path, number))
    return places


def measure(tree: Path, store: Path, sample_size: int, shows_missed: bool) -> Counter[str]:
    sdl(tree, store, "build")
    parsed = [file for file in table(tree, store, "files") if file["status"] in ("parsed", "partial")]
    languages = {file["path"]: SAME_LANGUAGE.get(file["language"], file["language"]) for file in parsed}
    places = matches(tree, languages)
    symbols = table(tree, store, "symbols")
    names = Counter(symbol["qualified"].split(".")[-1] for symbol in symbols)

    with_uses = []
    for symbol in symbols:
        name = symbol["qualified"].split(".")[-1]
        if symbol["kind"] not in MEMBER_KINDS | {"function"} or names[name] > 1 or len(name) < MIN_NAME_LENGTH:
            continue
        uses = set(places.get((languages[symbol["path"]], name, symbol["kind"] in MEMBER_KINDS), ()))
        # The first match inside a symbol is its own declaration.
        inside = [
            use for use in uses if use[0] == symbol["path"] and int(symbol["start"]) <= use[1] <= int(symbol["end"])
        ]
        uses.difference_update(sorted(inside)[:1])
        if uses:
            with_uses.append((symbol["id"], uses))

    counts: Counter[str] = Counter()
    for symbol_id, uses in random.Random(0).sample(with_uses, min(sample_size, len(with_uses))):
        answer = json.loads(sdl(tree, store, "references", "--json", "--", symbol_id))
        references = {(use["file"], use["line"]) for use in answer["references"]}
        candidates = {(use["file"], use["line"]) for use in answer["candidates"]}
        missed = uses - references - candidates
        counts.update(symbols=1, uses=len(uses), references=len(uses & references), missed=len(missed))
        if shows_missed:
            for path, number in sorted(missed):
                line = (tree / path).read_text(errors="replace").split("\n")[number - 1]
                print(f"missed {symbol_id} at {path}:{number}: {line.strip()[:120]}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+", help="checkouts of any projects")
    parser.add_argument("--sample", type=int, default=200, help="how many symbols of each to check")
    parser.add_argument("--show-missed", action="store_true")
    arguments = parser.parse_args()
    print("| project | symbols | matches | references | in either list |\n| --- | --: | --: | --: | --: |")
    for tree in arguments.trees:
        with tempfile.TemporaryDirectory() as store:
            counts = measure(tree, Path(store), arguments.sample, arguments.show_missed)
        uses = max(counts["uses"], 1)
        shares = f"{counts['references'] / uses:.3f} | {1 - counts['missed'] / uses:.3f}"
        print(f"| {tree.name} | {counts['symbols']} | {counts['uses']} | {shares} |")


if __name__ == "__main__":
    main()
