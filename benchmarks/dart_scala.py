#!/usr/bin/env python3
"""Score the calls in a local Dart or Scala project against the compiler's answers.

Dart's judge is the analysis server of `dart`, which reads the project and runs none of it. Scala's is the SemanticDB
that `scalac -Xsemanticdb` has written for the project. A call site is a line and the name of a method, function or
constructor of the project. It is found if an edge from that line leads to the declaration that the compiler names.
"""

import argparse
import bisect
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from common import sdl

USES = """
    select caller.path, unnest(edges.lines), edges.kind, callee.path, callee.start_line, callee.end_line, callee.name,
        callee.kind
    from edges
    join symbols caller on caller.id = edges.src
    join symbols callee on callee.id = edges.dst
    where edges.confidence >= 0.5
"""
ARGUMENTS = re.compile(r"\s*(<[^()]*>)?\(")


class Use(NamedTuple):
    """A name that the compiler has resolved. `target` is empty if it is declared outside the project."""

    path: str
    line: int
    name: str
    target: str
    target_line: int
    is_call: bool


def dart_navigation(project: Path, files: list[Path], dart: str) -> Iterator[tuple[Path, Any]]:
    command = [dart, "--suppress-analytics", "language-server", "--protocol=analyzer"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask(method: str, **params: object) -> Any:
            assert server.stdin and server.stdout
            print(json.dumps({"id": "1", "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if "id" in reply).get("result")

        ask("analysis.setAnalysisRoots", included=[str(project)], excluded=[])
        for file in files:
            yield file, ask("analysis.getNavigation", file=str(file), offset=0, length=file.stat().st_size)
        ask("server.shutdown")


def dart_uses(project: Path, dart: str) -> Iterator[Use]:
    for file, found in dart_navigation(project, sorted(project.rglob("*.dart")), dart):
        # The server counts in UTF-16, so each character beyond that is given a second place.
        text = re.sub("[\U00010000-\U0010ffff]", "??", file.read_bytes().decode())
        starts = [0, *(match.end() for match in re.finditer("\n", text))]
        for region in found["regions"] if found else []:
            start, end = region["offset"], region["offset"] + region["length"]
            line = bisect.bisect(starts, start)
            target = found["targets"][region["targets"][0]]
            declared_in = Path(found["files"][target["fileIndex"]])
            is_declaration = declared_in == file and target["offset"] == start
            if is_declaration or text[starts[line - 1] : start].lstrip().startswith("//"):
                continue
            is_call = target["kind"] in ("METHOD", "FUNCTION", "CONSTRUCTOR") and bool(ARGUMENTS.match(text, end))
            # The language calls an operator itself, and that is no edge.
            is_call &= text[start:end].isidentifier()
            inside = str(declared_in.relative_to(project)) if declared_in.is_relative_to(project) else ""
            yield Use(str(file.relative_to(project)), line, text[start:end], inside, target["startLine"], is_call)


def protobuf_fields(data: bytes) -> dict[int, list[Any]]:
    """Decode one message that has only numbers and fields with a length."""
    fields: dict[int, list[Any]] = {}
    position = 0

    def number() -> int:
        nonlocal position
        value = shift = 0
        while True:
            byte = data[position]
            position += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    while position < len(data):
        key, value = number(), number()
        if key & 7 == 2:
            fields.setdefault(key >> 3, []).append(data[position : position + value])
            position += value
        else:
            fields.setdefault(key >> 3, []).append(value)
    return fields


def scala_uses(project: Path, semanticdb: Path) -> Iterator[Use]:
    declared: dict[bytes, tuple[str, int]] = {}
    variables: set[bytes] = set()
    used: list[tuple[str, int, str, bytes]] = []
    for file in sorted(semanticdb.rglob("*.semanticdb")):
        document = protobuf_fields(protobuf_fields(file.read_bytes())[1][0])
        path = document[2][0].decode()
        lines = (project / path).read_text().split("\n")
        for symbol in map(protobuf_fields, document.get(5, [])):
            # These two bits mark a `val` and a `var`, which SemanticDB also lists as methods.
            if symbol.get(4, [0])[0] & 0xC00:
                variables.add(symbol[1][0])
        for occurrence in map(protobuf_fields, document.get(6, [])):
            place = protobuf_fields(occurrence.get(1, [b""])[0])
            line, start, end = (place.get(field, [0])[0] for field in (1, 2, 4))
            name = occurrence[2][0]
            if occurrence[3][0] == 2 and end > start:
                declared[name] = (path, line + 1)
            elif end > start and not lines[line].lstrip().startswith("import ") and not name.startswith(b"local"):
                used.append((path, line + 1, lines[line][start:end].strip("`"), name))
    for path, line, text, name in used:
        # The companion and the `apply` that the compiler writes for a case class stand for the class.
        stands_for = re.sub(rb"\.(apply\((\+\d+)?\)\.)?$", b"#", name)
        target, target_line = declared.get(name) or declared.get(stands_for, ("", 0))
        is_call = name.endswith(b").") and name not in variables
        yield Use(path, line, text, target, target_line, is_call)
        if not is_call and stands_for in declared:
            yield Use(path, line, text, *declared[stands_for], False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--dart", default="dart", help="the program, for a project whose packages are resolved")
    parser.add_argument("--semanticdb", type=Path, help="the folder that scalac wrote, for a Scala project")
    parser.add_argument("--mistakes", action="store_true", help="list each wrong edge and each miss")
    arguments = parser.parse_args()
    project = arguments.project.resolve()
    found = scala_uses(project, arguments.semanticdb) if arguments.semanticdb else dart_uses(project, arguments.dart)
    uses: dict[tuple[str, int, str], list[Use]] = {}
    for use in found:
        uses.setdefault((use.path, use.line, use.name), []).append(use)

    with tempfile.TemporaryDirectory() as folder:
        sdl(project, Path(folder), "build")
        database = duckdb.connect()
        for table, shards in json.loads(sdl(project, Path(folder), "tables", "--json")).items():
            database.read_parquet(shards).create_view(table)
        edges = database.execute(USES).fetchall()
        doubted = set(database.execute("select path, unnest(lines), name from unresolved_uses").fetchall())

    # A call of a constructor or of `apply` can be written with another name, such as `super`.
    by_line: dict[tuple[str, int], list[Use]] = {}
    for namesakes in uses.values():
        by_line.setdefault(namesakes[0][:2], []).extend(namesakes)
    linked: set[Use] = set()
    right = wrong = 0
    for path, line, kind, target, start, end, name, target_kind in edges:
        has_other_name = target_kind == "constructor" or name == "apply"
        namesakes = by_line.get((path, line), []) if has_other_name else uses.get((path, line, name), [])
        agreeing = [use for use in namesakes if use.target == target and start <= use.target_line <= end]
        linked.update(agreeing)
        # An edge is judged if the compiler has resolved its name on that line.
        if (
            kind == "call"
            and (agreeing or (path, line, name) in uses)
            and (target_kind != "constructor" or not arguments.semanticdb)
        ):
            right += bool(agreeing)
            wrong += not agreeing
            if arguments.mistakes and not agreeing:
                print(f"wrong {path}:{line} {name} -> {target}:{start}")
    calls = {use for namesakes in uses.values() for use in namesakes if use.is_call and use.target}
    missed = sorted(calls - linked)
    for use in missed if arguments.mistakes else []:
        print("candidate" if use[:3] in doubted else "missed", f"{use.path}:{use.line} {use.name} -> {use.target}")
    print(f"precision {right / (right + wrong):.3f} of {right + wrong} edges")
    print(f"recall {1 - len(missed) / len(calls):.3f} of {len(calls)} call sites")
    print(f"{sum(use[:3] in doubted for use in missed)} of the {len(missed)} misses are candidates")


if __name__ == "__main__":
    main()
