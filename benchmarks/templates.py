#!/usr/bin/env python3
"""Count how much of the templates in some local clones is linked. It runs none of their code.

A mention is a line of a template whose code has the name of some function, method or field of the project. It is linked
if an edge from that line leads to a symbol of that name. Many of the others are variables of the template itself, or
words in its strings, so the share is a lower bound.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import duckdb
from common import SDL

COUNTS = """
    with templates as (select path from files where language in ('angular', 'html', 'jinja', 'svelte', 'vue')),
    sure as (
        select caller.path, edges.lines, edges.kind, callee.name, callee.path as target
        from edges
        join symbols caller on caller.id = edges.src
        join symbols callee on callee.id = edges.dst
        where edges.confidence >= 0.5
    ),
    mentions as (
        select path, name, unnest(lines) as line from template_names
        where path in (from templates)
            and name in (select name from symbols where kind in ('function', 'method', 'field'))
    ),
    linked as (select path, name, unnest(lines) as line from sure)
    select
        (select count(*) from templates),
        (select count(distinct target) from sure where kind = 'call' and name = '' and target in (from templates)),
        (select count(*) from mentions),
        (select count(*) from mentions semi join linked using (path, name, line))
"""


def counts(binary: Path, clone: Path) -> tuple[int, ...]:
    with tempfile.TemporaryDirectory() as store:
        command = [str(binary), "-C", str(clone), "--store", store]
        subprocess.run([*command, "build"], check=True, capture_output=True)
        tables = json.loads(subprocess.run([*command, "tables", "--json"], check=True, capture_output=True).stdout)
        database = duckdb.connect()
        for table in ("files", "symbols", "edges", "template_names"):
            database.read_parquet(tables[table]).create_view(table)
        return database.execute(COUNTS).fetchall()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--sdl", type=Path, default=SDL)
    arguments = parser.parse_args()
    print("| Application | Templates | Rendered by a call | Mentions | Linked |\n| --- | --: | --: | --: | --: |")
    for clone in arguments.clones:
        print("|", " | ".join([clone.name, *map(str, counts(arguments.sdl, clone))]), "|", flush=True)


if __name__ == "__main__":
    main()
