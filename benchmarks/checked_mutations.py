#!/usr/bin/env python3
"""Edit one declaration of a corpus at a time, and judge the broken references of `sdl delta` by a type checker.

mutants.py has the edits. The declarations are drawn at random from those outside tests whose name is spelled at least
three times. The truth is the lines outside the declaration on which the checker reports a new error.
"""

import argparse
import csv
import random
import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from common import SDL, run
from compilers import Line, Project, broken, follows_from_import, index, rejected
from mutants import EDITS, Edit

# The language of each corpus, and the files that its checker reads.
CORPORA = {
    "flask": ("python", "src/*.py"),
    "rich": ("python", "rich/*.py"),
    "query-core": ("typescript", "src/*.ts :!*__tests__*"),
    "gin": ("go", "*.go go.mod"),
    "commons-lang": ("java", "src/main/*.java"),
    "ignore": ("rust", "*.rs Cargo.toml"),
}


@dataclass
class Mutant:
    symbol: str
    path: str
    start: int
    end: int
    added_lines: int
    project: Project

    def is_outside(self, line: Line) -> bool:
        return line[0] != self.path or not self.start <= line[1] <= self.end + self.added_lines

    def shift(self, line: Line) -> Line:
        """Where a line of the corpus is after the edit."""
        if line[0] == self.path and line[1] > self.end:
            return self.path, line[1] + self.added_lines
        return line


def mutate(base: Project, symbol: dict[str, str], edit: Edit) -> Mutant | None:
    if symbol["kind"] not in edit.symbol_kinds.split():
        return None
    path, start, end = symbol["path"], int(symbol["start"]), int(symbol["end"])
    lines = base[path].split("\n")
    pattern = edit.pattern.replace("NAME", re.escape(symbol["qualified"].split(".")[-1]))
    edited, count = re.subn(pattern, edit.replacement, "\n".join(lines[start - 1 : end]), count=1, flags=re.M)
    if count == 0:
        return None
    lines[start - 1 : end] = [edited]
    return Mutant(symbol["id"], path, start, end, edited.count("\n") - (end - start), base | {path: "\n".join(lines)})


def score(mutant: Mutant, errors: set[Line], named: set[Line]) -> Counter[str]:
    truth = set(filter(mutant.is_outside, errors))
    named = set(filter(mutant.is_outside, named))
    extra = {line for line in named - truth if not follows_from_import(line, truth, mutant.project)}
    if extra or truth - named:
        print(
            f"    {mutant.symbol}: extra {sorted(extra)[:3]}, missed {len(truth - named)} {sorted(truth - named)[:3]}"
        )
    true_files, named_files = {path for path, _ in truth}, {path for path, _ in named}
    return Counter(
        mutants=1,
        breaking=bool(truth),
        caught=bool(true_files & named_files),
        true_lines=len(truth),
        right_lines=len(truth & named),
        named_lines=len(truth & named) + len(extra),
        true_files=len(true_files),
        right_files=len(true_files & named_files),
        named_files=len(named_files),
    )


def measure(corpus: Path, options: argparse.Namespace, scratch: Path) -> dict[str, Counter[str]]:
    """The counts of each kind of edit."""
    language, paths = CORPORA[corpus.name]
    base = {path: (corpus / path).read_text() for path in run(corpus, "git", "ls-files", *paths.split()).splitlines()}
    binary = options.sdl.resolve()
    base_errors, base_index = rejected(language, base, scratch), index(binary, base, scratch)
    spelled = Counter(word for text in base.values() for word in re.findall(r"\w+", text))
    table = run(scratch, binary, "--store", scratch / "store", "dump", "symbols").splitlines()
    symbols = [
        symbol
        for symbol in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        if "test" not in symbol["id"].lower() and spelled[symbol["qualified"].split(".")[-1]] >= 3
    ]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for kind, edit in EDITS[language].items():
        if options.kind not in kind:
            continue
        print(f"  {corpus.name}, {kind}")
        for symbol in random.Random(f"{options.seed} {kind}").sample(symbols, len(symbols)):
            if counts[kind]["mutants"] < options.each and (mutant := mutate(base, symbol, edit)):
                errors = rejected(language, mutant.project, scratch) - set(map(mutant.shift, base_errors))
                counts[kind] += score(mutant, errors, broken(binary, base_index, mutant.project, scratch))
    return counts


def row(title: str, counts: Counter[str]) -> str:
    shares = [
        f"{counts[f'right_{unit}']}/{counts[f'{whole}_{unit}']}"
        for unit in ("files", "lines")
        for whole in ("named", "true")
    ]
    return f"| {title} | {counts['mutants']} | {counts['caught']} of {counts['breaking']} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help=f"of {', '.join(CORPORA)}")
    parser.add_argument("--each", type=int, default=4, help="mutants of each kind in each corpus")
    parser.add_argument("--kind", default="", help="only the kinds whose names hold this text")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sdl", type=Path, default=SDL, help="the binary to judge")
    options = parser.parse_args()
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for corpus in options.corpora:
        with tempfile.TemporaryDirectory() as scratch:
            for kind, counts in measure(corpus, options, Path(scratch)).items():
                by_kind[kind] += counts
    print("| Edit | Mutants | Breaks caught | File precision | File recall | Line precision | Line recall |")
    for kind, counts in by_kind.items():
        print(row(kind, counts))
    print(row("all", sum(by_kind.values(), Counter[str]())))


if __name__ == "__main__":
    main()
