"""What the benchmark scripts share: where the binaries are, and how to run them."""

import csv
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SDL = ROOT / "target/release/sdl"
PARSE_ONLY = ROOT / "target/release/examples/parse_only"


def run(folder: Path, *command: str | Path, given: str = "") -> str:
    done = subprocess.run(command, cwd=folder, input=given, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed in {folder}:\n{done.stderr}")
    return done.stdout


def sdl(corpus: Path, store: Path, *arguments: str) -> str:
    return run(corpus, SDL, "--store", store, *arguments)


def gold(name: str, table: str) -> list[dict[str, str]]:
    with (ROOT / f"benchmarks/corpora/gold/{name}.{table}.tsv").open() as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def clone(corpus: Path, folder: Path) -> tuple[Path, Path]:
    """A copy of the corpus that may be edited, and a place for its store."""
    run(folder, "git", "clone", "--quiet", corpus.resolve(), "tree")
    return folder / "tree", folder / "store"
