#!/usr/bin/env python3
"""Time a cold `sdl build HEAD` against parsing the same files and doing nothing else."""

import argparse
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from common import PARSE_ONLY, run, sdl


def measure(corpus: Path, threads: int) -> tuple[float, float, int]:
    """Seconds for the build, seconds for the baseline, and the bytes that both parsed."""
    with tempfile.TemporaryDirectory(dir=corpus.parent) as folder:
        store = Path(folder)
        started = time.perf_counter()
        sdl(corpus, store, "build", "HEAD", "--threads", str(threads))
        build = time.perf_counter() - started
        files = sdl(corpus, store, "dump", "files")
    baseline = json.loads(run(corpus, PARSE_ONLY, str(threads), given=files))
    return build, baseline["seconds"], baseline["bytes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="clean git checkouts")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    print("| corpus | code, MiB | build, s | parse only, s | ratio |\n| --- | --: | --: | --: | --: |")
    for corpus in arguments.corpora:
        runs = [measure(corpus.resolve(), arguments.threads) for _ in range(arguments.runs)]
        build, baseline, size = (statistics.median(column) for column in zip(*runs, strict=True))
        print(f"| {corpus.name} | {size / 2**20:.1f} | {build:.2f} | {baseline:.2f} | {build / baseline:.2f} |")


if __name__ == "__main__":
    main()
