#!/usr/bin/env python3
"""Make each kind of break in a small project of each language, and judge `sdl delta` by the language's compiler.

cells/LANGUAGE.toml has the project under `files`, and under `cells` one entry for each kind:

- `breaks`: pairs of old and new text, replaced in the file `declaring`, or in the cell's `file`. With `moves`, they are
  pairs of paths. The compiler must reject the result. sdl passes if it names a rejected line, and no other.
- `twin`: a similar edit that the compiler must accept. sdl passes if it names no line.
- `also`: the text of a line that counts as rejected too. Compilers differ in whether they blame a type or its use, and
  a `switch` or its last branch.
"""

import argparse
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from common import ROOT, SDL
from compilers import COMPILERS, Line, Project, broken, follows_from_import, index, rejected

# Parsers recover in different ways, so for these kinds any line of the right file counts.
JUDGED_BY_FILE = {"syntax-error", "conflict-markers"}


@dataclass
class Cell:
    kind: str
    file: str
    breaks: list[str]
    twin: list[str] = field(default_factory=list)
    also: str = ""
    moves: bool = False

    def apply(self, pairs: list[str], base: Project) -> Project:
        project = dict(base)
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            if self.moves:
                project = {path.replace(old, new): text for path, text in project.items()}
            elif project[self.file].count(old) == 1:
                project[self.file] = project[self.file].replace(old, new)
            else:
                raise SystemExit(f"{self.kind}: {self.file} must have {old!r} once")
        return project

    def also_rejected(self, project: Project) -> set[Line]:
        lines: set[Line] = set()
        for path, text in project.items():
            if self.also and path != self.file:
                lines |= {(path, number) for number, line in enumerate(text.split("\n"), 1) if self.also in line}
        return lines


@dataclass
class Judge:
    language: str
    binary: Path
    base: Project
    scratch: Path

    def __post_init__(self) -> None:
        if errors := rejected(self.language, self.base, self.scratch):
            raise SystemExit(f"{self.language}: the compiler rejects the project at {sorted(errors)}")
        self.base_index = index(self.binary, self.base, self.scratch)

    def score_break(self, cell: Cell) -> Counter[str]:
        project = cell.apply(cell.breaks, self.base)
        errors = rejected(self.language, project, self.scratch)
        if not errors:
            raise SystemExit(f"{self.language} {cell.kind}: the compiler accepts the break")
        named = broken(self.binary, self.base_index, project, self.scratch)
        right = named & (errors | cell.also_rejected(project))
        if cell.kind in JUDGED_BY_FILE:
            right = {line for line in named if line[0] == cell.file}
        wrong = {line for line in named - right if not follows_from_import(line, errors, project)}
        if wrong:
            print(f"  {self.language} {cell.kind}: named {sorted(wrong)}, but the compiler {sorted(errors)}")
        elif not right:
            print(f"  {self.language} {cell.kind}: missed {sorted(errors)}")
        return Counter(breaks=1, passed=bool(right) and not wrong)

    def score_twin(self, cell: Cell) -> Counter[str]:
        project = cell.apply(cell.twin, self.base)
        if errors := rejected(self.language, project, self.scratch):
            raise SystemExit(f"{self.language} {cell.kind}: the compiler rejects the twin at {sorted(errors)}")
        named = broken(self.binary, self.base_index, project, self.scratch)
        if named:
            print(f"  {self.language} {cell.kind}: false alarm on the twin at {sorted(named)}")
        return Counter(twins=1, alarms=bool(named))


def load(language: str) -> tuple[Project, list[Cell]]:
    table = tomllib.loads((ROOT / f"benchmarks/cells/{language}.toml").read_text())
    cells = [Cell(kind, **{"file": table["declaring"], **cell}) for kind, cell in table["cells"].items()]
    return table["files"], cells


def row(title: str, counts: Counter[str]) -> str:
    return f"| {title} | {counts['passed']} of {counts['breaks']} | {counts['alarms']} of {counts['twins']} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("languages", nargs="*", default=list(COMPILERS))
    parser.add_argument("--kind", default="", help="only the kinds whose names hold this text")
    parser.add_argument("--sdl", type=Path, default=SDL, help="the binary to judge")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for language in options.languages:
        base, cells = load(language)
        counts: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as scratch:
            judge = Judge(language, options.sdl.resolve(), base, Path(scratch))
            for cell in cells:
                if options.kind in cell.kind:
                    counts += judge.score_break(cell)
                    if cell.twin:
                        counts += judge.score_twin(cell)
        print(row(language, counts))
        total += counts
    print(row("all", total))


if __name__ == "__main__":
    main()
