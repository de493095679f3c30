#!/usr/bin/env python3
"""Break one function at a time, and check that `sdl delta --tests-only` selects a test file that then fails.

Functions come from corpora/gold. One counts as covered if breaking it fails some test of the whole
suite that passed before. Python suites run with `pytest`, and Go's with `go test`, from the PATH.
"""

import argparse
import ast
import json
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

from common import clone, gold, run, sdl

SUITE_SECONDS = 120


def break_function(file: Path, line: int) -> bool:
    text = file.read_text()
    lines = text.split("\n")
    if file.suffix == ".go":
        if (
            not (lines[line - 1].startswith("func ") and lines[line - 1].endswith("{"))
            or "func init(" in lines[line - 1]
        ):
            return False
        lines.insert(line, '\tif true { panic("broken") }')
    else:
        functions = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef))
        function = next((node for node in functions if node.lineno == line), None)
        first = function and function.body[ast.get_docstring(function) is not None :][:1]
        if not first or first[0].lineno == line:
            return False
        start = min([first[0].lineno, *(decorator.lineno for decorator in getattr(first[0], "decorator_list", []))])
        lines.insert(start - 1, " " * first[0].col_offset + 'raise SystemError("broken")')
    file.write_text("\n".join(lines))
    return True


def failing_tests(tree: Path, files: list[str], known: set[str]) -> set[str]:
    """The failures in `files`, less the `known` ones. A suite that cannot start is one failure."""
    if files[0].endswith(".go"):
        names = {name for file in files for name in re.findall(r"^func (Test\w+)", (tree / file).read_text(), re.M)}
        packages = sorted({f"./{Path(file).parent}" for file in files})
        command = ["go", "test", "-vet=off", "-json", "-run", f"^({'|'.join(sorted(names - known))})$", *packages]
    else:
        command = ["pytest", "-q", "-p", "no:cacheprovider", "--tb=no", "-rfE", *files]
        command += ["--maxfail", str(len(known) + 1)] if known else []
    environment = {**os.environ, "PYTHONPATH": str(tree / "src"), "PYTHONDONTWRITEBYTECODE": "1", "PWD": str(tree)}
    try:
        done = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True, timeout=SUITE_SECONDS)
    except subprocess.TimeoutExpired:
        return {"timeout"}
    events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"Time"')]
    failed = {event["Test"].split("/")[0] for event in events if event["Action"] == "fail" and "Test" in event}
    failed |= set(re.findall(r"^(?:FAILED|ERROR) (\S+)", done.stdout, re.M))
    return (failed or ({"start"} if done.returncode not in {0, 5} else set())) - known


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at", type=Path, help="where to put the copy, such as its place in a GOPATH")
    arguments = parser.parse_args()
    is_suite = re.compile(r"(^|/)test_\w+\.py$|_test\.go$").search
    functions = [
        row
        for row in gold(arguments.corpus.name, "defs")
        if row["kind"] in {"function", "method"} and not re.search(r"^tests/|^testdata/|_test\.go$", row["path"])
    ]
    with tempfile.TemporaryDirectory() as folder:
        tree, store = clone(arguments.corpus, Path(folder))
        tree = tree.rename(arguments.at) if arguments.at else tree
        suite = [path for path in run(tree, "git", "ls-files").splitlines() if is_suite(path)]
        known = failing_tests(tree, suite, set())
        print(f"{len(suite)} test files; failing before any change: {sorted(known)}")
        covered, caught, selected_files = 0, 0, 0
        for row in random.Random(arguments.seed).sample(functions, len(functions)):
            run(tree, "git", "checkout", "--quiet", ".")
            if covered == arguments.count or not break_function(tree / row["path"], int(row["line"])):
                continue
            selected = [path for path in sdl(tree, store, "delta", "HEAD", "--tests-only").split() if path in suite]
            is_caught = bool(selected and failing_tests(tree, selected, known))
            if is_caught or failing_tests(tree, suite, known):
                covered, caught, selected_files = covered + 1, caught + is_caught, selected_files + len(selected)
                print(
                    f"  {'caught' if is_caught else 'MISSED'} {row['path']}:{row['name']} {len(selected)}", flush=True
                )
        tree.rename(Path(folder) / "used")
    share = selected_files / covered / len(suite)
    print(f"| {arguments.corpus.name} | {covered} | {caught / covered:.2f} | {share:.2f} |")


if __name__ == "__main__":
    main()
