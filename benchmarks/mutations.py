#!/usr/bin/env python3
"""Rename, move, delete or add a required parameter to one function at a time, and judge `sdl delta`.

The functions and their callers come from the compiler's answers in corpora/gold, not from sdl.
A reported reference is right if the gold has a site of that function on its line, or if the line
names the function without calling anything of that name, as an import does. A site that the
compiler could not resolve is not judged.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from common import clone, gold, run, sdl

EXPECTED = {"rename": "renamed", "move": "moved", "delete": "removed", "parameter": "modified"}
PARAMETER = {".py": "extra_required", ".ts": "extraRequired: number", ".rs": "extra_required: u8"}
Site = tuple[str, int]


@dataclass
class Function:
    path: str
    start: int
    end: int
    line: int
    name: str
    sites: dict[Site, str] = field(default_factory=dict)


def called_functions(corpus: Path) -> list[Function]:
    """Those whose name is declared once, so that no overload, variant or inherited method takes over."""
    name = corpus.name
    rows = [row for row in gold(name, "defs") if row["kind"] in {"function", "method"}]
    texts = {path: (corpus / path).read_text() for path in {row["path"] for row in rows}}
    declared = re.compile(r"\b(?:def|fn|function) (\w+)|^  (?:\w+ )?(\w+)[<(].*;$", re.M)
    spelled = Counter((path, "".join(found)) for path, text in texts.items() for found in declared.findall(text))
    namesakes = Counter(row["name"] for row in rows)
    rows = [row for row in rows if spelled[row["path"], row["name"]] <= 1]
    functions = {
        (row["path"], row["line"]): Function(
            row["path"], int(row["start"]), int(row["end"]), int(row["line"]), row["name"]
        )
        for row in rows
        if namesakes[row["name"]] == 1 and row["name"].isidentifier() and not row["name"].startswith("__")
    }
    for call in gold(name, "calls"):
        if function := functions.get((call["dst_path"], call["dst_line"])):
            function.sites[call["path"], int(call["line"])] = call["role"]
    return [function for function in functions.values() if "call" in function.sites.values()]


def mutate(tree: Path, function: Function, mutation: str) -> bool:
    """Keeps every other line where it is. False if the mutation does not apply."""
    file = tree / function.path
    lines = file.read_text().split("\n")
    header, span = lines[function.line - 1], slice(function.start - 1, function.end)
    if mutation == "rename":
        lines[function.line - 1] = re.sub(rf"\b{function.name}\b", f"{function.name}_renamed", header, count=1)
    elif mutation == "parameter":
        rest = "\n".join(lines[function.line - 1 :])
        opening = re.match(rf"[^\n]*?\b{function.name}\b(<[^(]*>)?\((\s*(&?\s*(mut )?self|cls)\b(?!:),?)?", rest)
        # With optional parameters, a call might still have enough arguments.
        if not opening or re.search(
            r"=(?!>)|[?*]|\.\.\.", re.split(r"\)( ->|:| \{|\n)[^,]*\n", rest[opening.end() :])[0]
        ):
            return False
        comma = "," if opening[2] and not opening[2].endswith(",") else ""
        rest = f"{opening[0]}{comma} {PARAMETER[file.suffix]},{rest[opening.end() :]}"
        lines[function.line - 1 :] = rest.split("\n")
    else:
        if mutation == "move":
            if header.startswith(" "):
                return False
            file.with_name(f"elsewhere{file.suffix}").write_text("\n".join(lines[span]) + "\n")
        lines[span] = [""] * (function.end - function.start + 1)
    file.write_text("\n".join(lines))
    return True


def judge(tree: Path, store: Path, function: Function, mutation: str, calls: dict[Site, set[str]]) -> Counter[str]:
    pack = json.loads(sdl(tree, store, "delta", "HEAD", "--format", "json"))
    ours = re.compile(rf"{re.escape(function.path)}:(.*\.)?{function.name}([@~].*)?")
    own = [change for change in pack["changes"] if ours.fullmatch(change["from"] or change["symbol"])]
    is_classified = [change["change"] for change in own] == [EXPECTED[mutation]]
    is_classified &= mutation != "parameter" or all(change["aspects"] == ["signature"] for change in own)

    def went_along(site: Site) -> bool:
        return mutation in {"move", "delete"} and site[0] == function.path and function.start <= site[1] <= function.end

    def names_it(site: Site) -> bool:
        line = (tree / site[0]).read_text().split("\n")[site[1] - 1]
        return mutation != "parameter" and function.name in line and function.name not in calls[site]

    reported = {(broken["file"], broken["line"]) for broken in pack["brokenReferences"]}
    reported = {site for site in reported if f"?{function.name}" not in calls[site]}
    required = {site for site, role in function.sites.items() if role == "call" and not went_along(site)}
    wrong = {site for site in reported if site not in function.sites and not names_it(site)}
    if not is_classified or wrong or required - reported:
        problems = f"{[c['change'] for c in own]} wrong {sorted(wrong)[:2]} missed {sorted(required - reported)[:2]}"
        print(f"  {mutation} {function.path}:{function.line} {function.name}: {problems}")
    return Counter(
        mutations=1,
        classified=is_classified,
        reported=len(reported),
        right=len(reported - wrong),
        required=len(required),
        found=len(required & reported),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=15, help="mutations of each kind in each corpus")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        calls: dict[Site, set[str]] = defaultdict(set)
        for call in gold(corpus.name, "calls"):
            calls[call["path"], int(call["line"])].add(("?" if call["dst_path"] == "?" else "") + call["name"])
        functions, chance, total = called_functions(corpus), random.Random(arguments.seed), Counter[str]()
        with tempfile.TemporaryDirectory() as folder:
            tree, store = clone(corpus, Path(folder))
            sdl(tree, store, "build")
            for mutation in EXPECTED:
                goal = total["mutations"] + arguments.each
                for function in chance.sample(functions, len(functions)):
                    if total["mutations"] < goal and mutate(tree, function, mutation):
                        total += judge(tree, store, function, mutation, calls)
                        run(tree, "git", "checkout", "--quiet", ".")
                        run(tree, "git", "clean", "--quiet", "--force")
        print(
            f"| {corpus.name} | {total['mutations']} | {total['classified'] / total['mutations']:.3f} "
            f"| {total['right'] / total['reported']:.3f} | {total['found'] / total['required']:.3f} |"
        )


if __name__ == "__main__":
    main()
