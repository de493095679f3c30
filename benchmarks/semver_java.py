#!/usr/bin/env python3
"""Judge the breaking changes of `sdl delta` by Jezek and Dietrich's corpus of Java API changes.

Give it a local clone of kjezek/api-evolution-data-corpus. Each case is one package in two versions of a library, and
the corpus records whether its client still compiles. sdl calls a case breaking if it marks any change in that package
as breaking. The script only reads the clone: it builds and runs nothing from it.
"""

import argparse
import csv
import json
import tempfile
from collections import defaultdict
from pathlib import Path

from common import SDL, run

ONLY_SUBCLASSES = "override-broken"


def breaks_its_client(clone: Path) -> dict[str, bool]:
    rows = csv.DictReader(run(clone, "git", "show", "HEAD:compatibility.csv").splitlines())
    return {row["change"]: row["source"] == "0" for row in rows}


def commit_version(clone: Path, version: str, repository: Path) -> None:
    """Makes one version of the library the next commit of `repository`."""
    archive = repository.parent / f"{version}.tar"
    run(clone, "git", "archive", "--output", archive, f"HEAD:{version}")
    run(repository, "git", "rm", "-r", "--quiet", "--ignore-unmatch", ".")
    run(repository, "tar", "-xf", archive)
    run(repository, "git", "add", "--all")
    run(
        repository, "git", "-c", "user.name=sdl", "-c", "user.email=sdl@example.com", "commit", "--quiet", "-m", version
    )


def rules_by_case(clone: Path, binary: Path) -> dict[str, set[str]]:
    """The codes of the findings in each package."""
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder) / "library"
        run(Path(folder), "git", "init", "--quiet", repository)
        for version in ("lib-v1", "lib-v2"):
            commit_version(clone, version, repository)
        pack = json.loads(run(repository, binary, "delta", "HEAD~", "HEAD", "--format", "json"))
    rules: dict[str, set[str]] = defaultdict(set)
    for finding in pack["breakingChanges"]:
        rules[Path(finding["file"]).parent.name].add(finding["rule"])
    return rules


def report(title: str, truth: dict[str, bool], flagged: set[str]) -> None:
    breaking = {case for case, breaks in truth.items() if breaks}
    right = len(flagged & breaking)
    precision = right / max(len(flagged), 1)
    print(f"{title}: precision {precision:.3f} ({right}/{len(flagged)}), ", end="")
    print(f"recall {right / len(breaking):.3f} ({right}/{len(breaking)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--sdl", type=Path, default=SDL, help="the binary to judge")
    parser.add_argument("--list", action="store_true", help="list the cases on which sdl and the corpus disagree")
    options = parser.parse_args()

    truth = breaks_its_client(options.clone)
    rules = rules_by_case(options.clone, options.sdl.resolve())
    report("every finding", truth, {case for case in truth if rules[case]})
    report(f"without {ONLY_SUBCLASSES}", truth, {case for case in truth if rules[case] - {ONLY_SUBCLASSES}})
    if options.list:
        for case, breaks in truth.items():
            if breaks != bool(rules[case]):
                print("missed " if breaks else "flagged", case, *sorted(rules[case]))


if __name__ == "__main__":
    main()
