#!/usr/bin/env python3
"""Count the call sites of an application's model methods that are edges, and those that are candidates.

A model method is one in `models.py` or under `models/` whose name no other symbol has. Its call sites are the lines of
code in its language that have the name after a dot. Some of those call a library's method of that name, and most do if
the name is one word, such as `update`. So those names are left out unless `--all-names` is given.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath

from common import SDL, run

# What follows the name in a call. Ruby needs no brackets, and `name = 1` calls another method.
CALLS = {
    ".php": re.compile(r"(?:->|::)(\w+)\("),
    ".py": re.compile(r"\.(\w+)\("),
    ".rb": re.compile(r"(?<!\.)\.([a-z_]\w*[?!]?)(?![\w:]| *=[^=~>])"),
}
NO_MODELS = {"test", "tests", "spec", "migrations", "vendor"}

Site = tuple[str, int]


def is_of_models(path: PurePosixPath) -> bool:
    names = [name.lower() for name in (*path.parts[:-1], path.stem)]
    return path.suffix in CALLS and "models" in names and NO_MODELS.isdisjoint(path.parts)


def text_matches(clone: Path, paths: set[str]) -> dict[tuple[str, str], set[Site]]:
    """The lines that seem to call each name, by the extension of their file."""
    matches: dict[tuple[str, str], set[Site]] = defaultdict(set)
    for path in paths:
        suffix = PurePosixPath(path).suffix
        if suffix in CALLS:
            for number, line in enumerate((clone / path).read_text(errors="replace").split("\n"), start=1):
                if not line.lstrip().startswith(("#", "def self.")):
                    for name in CALLS[suffix].findall(line):
                        matches[suffix, name].add((path, number))
    return matches


def measure(binary: Path, clone: Path, store: Path, show: bool, all_names: bool) -> Counter[str]:
    run(clone, binary, "--store", store, "build")
    symbols = [line.split("\t") for line in run(clone, binary, "--store", store, "dump", "symbols").splitlines()[1:]]
    namesakes = Counter(qualified.rsplit(".", 1)[-1] for _, _, qualified, *_ in symbols)
    matches = text_matches(clone, {path for _, path, *_ in symbols})
    counts: Counter[str] = Counter()
    for symbol, path, qualified, kind, *_ in symbols:
        name = qualified.rsplit(".", 1)[-1]
        sites = matches.get((PurePosixPath(path).suffix, name))
        if kind != "method" or namesakes[name] > 1 or not is_of_models(PurePosixPath(path)) or not sites:
            continue
        if "_" not in name.strip("_") and name.islower() and not all_names:
            continue
        found = json.loads(run(clone, binary, "--store", store, "references", symbol, "--json", "--limit", "100000"))
        verdicts = {(use["file"], use["line"]): "candidate" for use in found["candidates"]}
        verdicts |= {(use["file"], use["line"]): "edge" for use in found["references"]}
        counts["methods"] += 1
        for site in sorted(sites):
            verdict = verdicts.get(site, "neither")
            counts[verdict] += 1
            if show and verdict != "edge":
                print(f"{verdict}: {site[0]}:{site[1]} {qualified}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, help="checkouts of applications; none of their code is run")
    parser.add_argument("--sdl", type=Path, default=SDL, help="the binary to measure")
    parser.add_argument("--show", action="store_true", help="print each site that is no edge")
    parser.add_argument("--all-names", action="store_true", help="also count the names that are one word")
    arguments = parser.parse_args()
    print("| Application | Methods | Sites | Edges | Candidates | Neither |\n| --- | --: | --: | --: | --: | --: |")
    for clone in arguments.clones:
        with tempfile.TemporaryDirectory() as store:
            counts = measure(arguments.sdl.resolve(), clone, Path(store), arguments.show, arguments.all_names)
        edges, candidates, neither = counts["edge"], counts["candidate"], counts["neither"]
        sites = edges + candidates + neither
        share = f"{edges} ({edges / max(sites, 1):.0%})"
        print(f"| {clone.resolve().name} | {counts['methods']} | {sites} | {share} | {candidates} | {neither} |")


if __name__ == "__main__":
    main()
