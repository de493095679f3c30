#!/usr/bin/env python3
"""Check the Python functions that `sdl delta A B` lists against Python's own `ast` module."""

import argparse
import ast
import inspect
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from common import run, sdl

Function = ast.FunctionDef | ast.AsyncFunctionDef


def functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield prefix + child.name, child
        is_named = isinstance(child, Function | ast.ClassDef)
        yield from functions(child, f"{prefix}{child.name}." if is_named else prefix)  # type: ignore[attr-defined]


def definitions(repository: Path, revision: str, path: str) -> dict[str, list[str]]:
    """By qualified name, the syntax of each function, with its docstring's layout evened out."""
    if not run(repository, "git", "ls-tree", revision, "--", path):
        return {}
    found = list(functions(ast.parse(run(repository, "git", "show", f"{revision}:{path}"))))
    for _, function in found:
        match function.body[0]:
            case ast.Expr(value=ast.Constant(value=str(text)) as docstring):
                docstring.value = " ".join(inspect.cleandoc(text).split())
    by_name: dict[str, list[str]] = {}
    for name, function in found:
        by_name.setdefault(f"{path}:{name}", []).append(ast.dump(function))
    return by_name


def expected(repository: Path, base: str, head: str) -> set[str]:
    changed = run(repository, "git", "diff", "--name-only", "--no-renames", "-z", base, head, "--", "*.py")
    names: set[str] = set()
    for path in filter(None, changed.split("\0")):
        old, new = (definitions(repository, revision, path) for revision in (base, head))
        names |= {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
    return names


def reported(repository: Path, base: str, head: str) -> set[str]:
    with tempfile.TemporaryDirectory() as store:
        pack = json.loads(sdl(repository, Path(store), "delta", base, head, "--format", "json"))
    return {
        change["symbol"].split("~")[0]
        for change in pack["changes"]
        if change["file"].endswith(".py") and change["kind"] in {"function", "method", "constructor", "test"}
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("base")
    parser.add_argument("head")
    arguments = parser.parse_args()
    sides = (arguments.repository, arguments.base, arguments.head)
    truth, listed = expected(*sides), reported(*sides)
    verdicts = {name: "missed" if name not in listed else "extra" for name in truth ^ listed}
    for name, verdict in sorted(verdicts.items()):
        print(verdict, name)
    counts = Counter(verdicts.values())
    print(f"{len(truth)} changed functions: {counts['missed']} missed, {counts['extra']} extra")
    return 1 if verdicts or not truth else 0


if __name__ == "__main__":
    raise SystemExit(main())
