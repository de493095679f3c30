#!/usr/bin/env python3
"""Judge the broken references of `sdl delta` by real commits. It only reads the clones, and builds nothing of theirs.

A row of history.tsv compares `base` with `head`.

- With `only_file`, just that file of the commit is applied, so a declaration changes and its users do not.
  `broken_files` are the other files in which go/types, mypy, javac or tsc then reported a new error. The compilers ran
  without the project's dependencies, so a row can lack a true break.
- Without, the row spans 200 merged commits, and nothing should be reported.
"""

import argparse
import csv
import json
import tempfile
from collections import Counter
from pathlib import Path

from common import SDL, run

NONE = "-"
Row = dict[str, str]


def git(repository: Path, *arguments: str, given: str = "") -> str:
    settings = ["-c", "user.name=sdl", "-c", "user.email=sdl@example.com", "-c", "core.quotepath=off"]
    return run(repository, "git", *settings, *arguments, given=given)


def borrow(clones: Path, name: str, scratch: Path) -> Path:
    """An empty repository that reads the clone's objects, so that the clone is never written to."""
    repository = scratch / name.replace("/", "+")
    if not repository.exists():
        objects = next((clones / repository.name).rglob("objects"), None)
        if objects is None:
            raise SystemExit(f"no clone of {name} under {clones / repository.name}")
        git(scratch, "init", "--quiet", repository.name)
        (repository / ".git/objects/info/alternates").write_text(f"{objects.resolve()}\n")
    return repository


def listing(repository: Path, revision: str) -> dict[str, str]:
    """By path, the mode, type and id of each file, without the blobs that the clone lacks."""
    rows = [line.split("\t") for line in git(repository, "ls-tree", "-r", revision).splitlines()]
    ids = "".join(entry.split()[2] + "\n" for entry, _ in rows)
    answers = git(repository, "cat-file", "--batch-check", given=ids).splitlines()
    return {path: entry for (entry, path), answer in zip(rows, answers, strict=True) if "missing" not in answer}


def commit(repository: Path, files: dict[str, str]) -> str:
    git(repository, "read-tree", "--empty")
    git(repository, "update-index", "--index-info", given="".join(f"{e}\t{path}\n" for path, e in files.items()))
    return git(repository, "commit-tree", "-m", "side", git(repository, "write-tree").strip()).strip()


def reported_files(binary: Path, repository: Path, row: Row) -> set[str]:
    before, after = listing(repository, row["base"]), listing(repository, row["head"])
    only = row["only_file"]
    if only != NONE:
        applied = {path: entry for path, entry in after.items() if path == only}
        after = {path: entry for path, entry in before.items() if path != only} | applied
    sides = commit(repository, before), commit(repository, after)
    pack = json.loads(run(repository, binary, "delta", *sides, "--format", "json"))
    return {use["file"] for use in pack["brokenReferences"]} - {only}


def score(row: Row, reported: set[str]) -> Counter[str]:
    wanted = set(row["broken_files"].split()) - {NONE}
    for verdict, files in (("missed", wanted - reported), ("extra", reported - wanted)):
        if files:
            print(f"  {row['repository']} {row['head'][:10]} {verdict}:", *sorted(files)[:3])
    if not wanted:
        return Counter(sound=1, alarms=bool(reported))
    found = wanted & reported
    return Counter(breaks=1, caught=bool(found), files=len(wanted), found=len(found), extra=len(reported - wanted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, help="a folder with each repository somewhere under OWNER+NAME/")
    parser.add_argument("--rows", type=Path, default=Path(__file__).with_name("history.tsv"))
    parser.add_argument("--only", default="", help="only the rows whose repository or head holds this text")
    parser.add_argument("--sdl", type=Path, default=SDL, help="the binary to judge")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, options.rows.open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if options.only in row["repository"] or options.only in row["head"]:
                repository = borrow(options.clones, row["repository"], Path(scratch))
                counts += score(row, reported_files(options.sdl.resolve(), repository, row))
    print(f"breaks caught: {counts['caught']} of {counts['breaks']}")
    print(f"broken files named: {counts['found']} of {counts['files']}, and {counts['extra']} others")
    print(f"sound rows with a false alarm: {counts['alarms']} of {counts['sound']}")


if __name__ == "__main__":
    main()
