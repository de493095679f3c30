#!/usr/bin/env python3
"""Print a seeded sample of call edges beside their source, to be read for mistakes."""

import argparse
import json
import random
import tempfile
from pathlib import Path

import duckdb
from common import sdl

CALLS = """
    select caller.path, edges.lines[1], edges.dst, edges.confidence, source.text
    from edges
    join symbols caller on caller.id = edges.src
    join files on files.path = caller.path
    join sources source on source.path = caller.path
    where edges.kind = 'call' and edges.confidence >= 0.5 and files.language = ?
    order by edges.src, edges.dst
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("language")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sdl(arguments.project, Path(folder), "build")
        database = duckdb.connect()
        for table, shards in json.loads(sdl(arguments.project, Path(folder), "tables", "--json")).items():
            database.read_parquet(shards).create_view(table)
        calls = database.execute(CALLS, [arguments.language]).fetchall()
        unresolved = database.sql("select name, sum(calls) n from unresolved group by name order by n desc, name")
        print(f"{len(calls)} call edges; most often unresolved: {unresolved.limit(15).fetchall()}")
    for path, line, target, confidence, text in random.Random(arguments.seed).sample(calls, arguments.count):
        code = text.split("\n")[line - 1].strip()[:110]
        print(f"{Path(path).name}:{line} {code} => {target.rsplit('/', 1)[-1]} {confidence}")


if __name__ == "__main__":
    main()
