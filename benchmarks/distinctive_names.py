#!/usr/bin/env python3
"""Score the guesses that a call on a value of unknown type means the only symbol of its name.

A name is more distinctive the more words it has, since a library is then less likely to use it too. Only calls that
are listed as candidates count, which leaves out those that are known to be of a base from outside.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import duckdb
from accuracy import CORPORA, score
from common import SDL, run

HEADER = "src_path\tsrc_start\tsrc_end\tdst_path\tdst_start\tdst_end\tdst_name"
GUESSES = """
    SELECT src.path, src.start_line, src.end_line, dst.path, dst.start_line, dst.end_line, dst.name
    FROM read_parquet($edges) edge
    JOIN read_parquet($symbols) src ON src.id = edge.src
    JOIN read_parquet($symbols) dst ON dst.id = edge.dst
    WHERE edge.evidence = 'name' AND edge.kind = 'call'
    AND dst.name IN (SELECT name FROM read_parquet($symbols) GROUP BY name HAVING count(*) = 1)
    AND EXISTS (
        SELECT 1 FROM read_parquet($unresolved_uses) doubt
        WHERE doubt.path = src.path AND doubt.name = dst.name AND list_has_any(doubt.lines, edge.lines)
    )
"""
TABLES = ("edges", "symbols", "unresolved_uses")
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
LEAST_WORDS = (1, 2, 3)


def guesses(binary: Path, corpus: Path) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as store:
        run(corpus, binary, "--store", store, "build")
        tables = json.loads(run(corpus, binary, "--store", store, "tables", "--json"))
        if not tables.get("unresolved_uses"):
            return []
        rows = duckdb.execute(GUESSES, {name: tables[name] for name in TABLES}).fetchall()
    return [[str(cell) for cell in row] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that corpora/fetch.py filled")
    parser.add_argument("--sdl", type=Path, default=SDL, help="the binary to measure")
    arguments = parser.parse_args()
    totals: dict[int, Counter[str]] = {least: Counter() for least in LEAST_WORDS}
    for name in sorted(gold.name.split(".")[0] for gold in CORPORA.glob("gold/*.calls.tsv")):
        edges = guesses(arguments.sdl.resolve(), arguments.corpora / name)
        for least, total in totals.items():
            chosen = ["\t".join(edge) for edge in edges if len(WORD.findall(edge[-1])) >= least]
            if chosen:
                result = score(name, [HEADER, *chosen])
                total.update({verdict: result[verdict] for verdict in ("right", "wrong", "unjudged")})
                print(f"{name}, at least {least} words: {result['right']} right, {result['wrong']} wrong")
    print("\n| Words, at least | Right | Wrong | Not judged | Precision |\n| --: | --: | --: | --: | --: |")
    for least, total in totals.items():
        precision = total["right"] / max(total["right"] + total["wrong"], 1)
        print(f"| {least} | {total['right']} | {total['wrong']} | {total['unjudged']} | {precision:.3f} |")


if __name__ == "__main__":
    main()
