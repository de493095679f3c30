#!/usr/bin/env python3
"""Build sdl, download the corpora and peers, and print the table of docs/performance.md."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

import building
import chart
import peers
import serving
from common import ROOT, run
from timing import cold_build

SMALL = ["rxjs", "clap_builder", "commons-lang"]
MIB = 1 << 20


def row(measure: str, value: float, unit: str, basis: str = "") -> None:
    shown = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    print(f"| {measure} | {shown}{unit} | {basis} |")


def cold_row(name: str, cold: building.Cold) -> None:
    basis = f"{cold.seconds:.3g} s against {cold.baseline_seconds:.3g} s; {cold.skipped_bytes / MIB:.0f} MiB skipped"
    row(f"Cold build against the baseline, {name}", cold.ratio, "x", basis)


def commit_rows(name: str, cold: building.Cold, commits: building.Commits) -> None:
    def share(values: list[float], whole: float) -> tuple[float, str]:
        return 100 * median(values) / whole, f"{100 * max(values) / whole:.2g}% at worst"

    value, worst = share(commits.rebuild_seconds, cold.seconds)
    row(f"Rebuild against the cold build, {name}", value, "%", f"{median(commits.rebuild_seconds):.2f} s; {worst}")
    value, worst = share([float(size) for size in commits.bytes_written], cold.index_bytes)
    basis = f"{median(commits.bytes_written) / MIB:.2f} of {cold.index_bytes / MIB:.0f} MiB; {worst}"
    row(f"Bytes that a commit adds, {name}", value, "%", basis)
    basis = f"{cold.index_bytes_without_sources / MIB:.1f} of {cold.source_bytes / MIB:.0f} MiB"
    share_of_source = 100 * cold.index_bytes_without_sources / cold.source_bytes
    row(f"Index without sources against the source, {name}", share_of_source, "%", basis)


def serving_rows(large: serving.Served, small: serving.Served) -> None:
    def against_flask(measure: str, linux: float, flask: float) -> None:
        basis = f"{linux * 1000:.1f} ms against {flask * 1000:.1f} ms"
        row(f"{measure}, linux against flask", linux / flask, "x", basis)

    against_flask("Start to first card", large.first_card_seconds, small.first_card_seconds)
    for kind, seconds in large.p95_seconds.items():
        against_flask(f"{kind.capitalize()}, p95", seconds, small.p95_seconds[kind])
    slowest = max(large.p95_seconds[kind] for kind in serving.TIMED)
    basis = f"ripgrep takes {large.ripgrep_seconds:.2f} s"
    row("Ripgrep against the slowest of card, search and callers", large.ripgrep_seconds / slowest, "x", basis)
    row("Anonymous memory of a server on linux", large.anonymous_bytes / MIB, " MiB", "after 1,000 calls")


def indexed_and_edited(corpus: Path, scratch: Path, runs: int, count: int) -> tuple[building.Cold, building.Commits]:
    store = scratch / f"{corpus.name}.store"
    cold = building.cold(corpus, store, runs)
    clone = building.shared_clone(corpus, scratch / corpus.name)
    commits = building.one_function_commits(clone, store, count)
    building.check_equals_clean(clone, store, scratch / "store")
    return cold, commits


def linux_rows(corpora: Path, scratch: Path, django_delta_seconds: float) -> None:
    cold, commits = indexed_and_edited(corpora / "linux", scratch, runs=1, count=9)
    cold_row("linux", cold)
    row("Peak memory of the linux build", cold.peak_bytes / 2**30, " GiB")
    commit_rows("linux", cold, commits)
    delta = median(commits.delta_seconds)
    row("Delta, linux against django", delta / django_delta_seconds, "x", f"{delta * 1000:.0f} ms")
    cold_build(corpora / "flask", scratch / "flask.store", building.THREADS)
    serving_rows(*(serving.served(corpora / name, scratch / f"{name}.store") for name in ("linux", "flask")))


def scaling_rows(django: Path, scratch: Path) -> None:
    gain, of_baseline = building.thread_gains(django, scratch / "store", 7)
    row("Two threads against one, django", gain, "x", f"the baseline gains {of_baseline:.2f}x")
    trees = [django, building.copies(django, scratch / "copies", 10)]
    pairs = [[cold_build(tree, scratch / "store", building.THREADS) for tree in trees] for _ in range(3)]
    time, memory = (
        median(b.seconds / a.seconds for a, b in pairs),
        median(b.peak_bytes / a.peak_bytes for a, b in pairs),
    )
    row("Ten copies of django against one, time", time, "x")
    row("Ten copies of django against one, memory", memory, "x")


def peer_rows(django: Path, tools: Path, scratch: Path) -> dict[str, float]:
    times = peers.seconds(django, tools, scratch, 3)
    for peer, own in (("codegraph init", "sdl build"), ("sem certify", "sdl delta")):
        basis = f"{times[peer]:.1f} s against {times[own]:.2f} s"
        row(f"`{peer}` against a cold `{own}`, django", times[peer] / times[own], "x", basis)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="where the corpora are kept, outside the repository")
    parser.add_argument("--skip", action="append", default=[], choices=["linux", "peers", "scaling"])
    parser.add_argument("--tools", type=Path, default=ROOT / "target/peers", help="where the peers are installed")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the comparison with the peers as SVG")
    arguments = parser.parse_args()
    corpora, tools = arguments.corpora.resolve(), arguments.tools.resolve()
    run(ROOT, "cargo", "build", "--locked", "--release", "--bins", "--examples")
    names = [name for name in ["flask", "django", "linux", *SMALL] if name not in arguments.skip]
    run(ROOT, sys.executable, "benchmarks/corpora/fetch.py", "--into", corpora, *names)
    if "peers" not in arguments.skip:
        peers.install(tools)

    print("| Measure | Result | Basis |\n| --- | --: | --- |")
    with tempfile.TemporaryDirectory(dir=corpora) as folder:
        scratch, django = Path(folder), corpora / "django"
        for name in SMALL:
            cold_row(name, building.cold(corpora / name, scratch / "store", 21))
        cold, commits = indexed_and_edited(django, scratch, runs=9, count=21)
        cold_row("django", cold)
        commit_rows("django", cold, commits)
        delta = median(commits.delta_seconds)
        basis = f"{delta * 1000:.0f} ms; {100 * max(commits.delta_seconds) / cold.seconds:.2g}% at worst"
        row("Delta against the cold build, django", 100 * delta / cold.seconds, "%", basis)
        if "scaling" not in arguments.skip:
            scaling_rows(django, scratch)
        if "peers" not in arguments.skip:
            times = {"parsing alone": cold.baseline_seconds} | peer_rows(django, tools, scratch)
            if arguments.chart:
                arguments.chart.write_text(chart.bars("Django 5.1 from cold, on two cores", times))
        if "linux" not in arguments.skip:
            linux_rows(corpora, scratch, delta)


if __name__ == "__main__":
    main()
