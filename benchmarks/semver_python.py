#!/usr/bin/env python3
"""Compare the breaking changes that `sdl delta` finds between two releases of a Python package with griffe's.

It downloads the wheels of each pair, and only reads them. A finding of griffe's counts as found if sdl has one for the
same object, or for the class or module around it, or for the contents of a module that is gone.
corpora/semver_python.tsv says of each of the others whether it is true, and why. Those labels are model-labelled.
Run it with a Python that has griffe.
"""

import argparse
import csv
import json
import shutil
import sys
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import griffe
from common import ROOT, SDL, run

LABELS = ROOT / "benchmarks/corpora/semver_python.tsv"
# The distribution, the package that it installs, and the two releases.
PAIRS = [
    ("click", "click", "7.1.2", "8.0.0"),
    ("itsdangerous", "itsdangerous", "1.1.0", "2.1.0"),
    ("PyJWT", "jwt", "1.7.1", "2.0.0"),
    ("marshmallow", "marshmallow", "3.26.1", "4.0.0"),
    ("packaging", "packaging", "21.3", "22.0"),
    ("httpx", "httpx", "0.27.2", "0.28.0"),
    ("flask", "flask", "2.2.5", "2.3.0"),
    ("cachetools", "cachetools", "4.2.4", "5.0.0"),
    ("tenacity", "tenacity", "6.3.1", "8.0.0"),
    ("tomlkit", "tomlkit", "0.7.2", "0.11.0"),
]


@dataclass(frozen=True, order=True)
class Finding:
    """`paths` are the dotted names of the object: where it is defined, and where it is imported."""

    paths: tuple[str, ...]
    kind: str
    detail: str


def unpack(distribution: str, package: str, version: str, folder: Path) -> Path:
    """A tree with the release's package, and a manifest that names it."""
    tree = folder / f"{distribution}-{version}"
    if not tree.exists():
        wheels = folder / "wheels" / tree.name
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(wheels)]
        run(folder, sys.executable, "-m", "pip", *download, f"{distribution}=={version}")
        with zipfile.ZipFile(next(wheels.glob("*.whl"))) as wheel:
            wheel.extractall(tree, [name for name in wheel.namelist() if name.startswith(f"{package}/")])
        (tree / "pyproject.toml").write_text(f'[project]\nname = "{distribution}"\nversion = "{version}"\n')
    return tree


def griffe_findings(package: str, old: Path, new: Path) -> list[Finding]:
    before, after = (
        griffe.load(package, search_paths=[tree], allow_inspection=False, resolve_aliases=True, resolve_external=False)
        for tree in (old, new)
    )
    findings = set()
    for breakage in griffe.find_breaking_changes(before, after):
        paths = [breakage.obj.path]
        if isinstance(breakage.obj, griffe.Alias):
            try:
                paths.append(breakage.obj.canonical_path)
            except (griffe.AliasResolutionError, griffe.CyclicAliasError):
                paths.append(breakage.obj.target_path)
        # To leave out `object` changes nothing in Python 3.
        is_about_bases = breakage.kind is griffe.BreakageKind.CLASS_REMOVED_BASE
        if is_about_bases and set(map(str, breakage.old_value)) - set(map(str, breakage.new_value)) == {"object"}:
            continue
        values = (breakage.old_value, breakage.new_value)
        parameter = next((value.name for value in values if isinstance(value, griffe.Parameter)), "")
        findings.add(Finding(tuple(paths), breakage.kind.name.lower(), parameter))
    return sorted(findings)


def sdl_findings(binary: Path, old: Path, new: Path) -> list[Finding]:
    repository = new.with_name(f"{new.name}.git")
    if not repository.exists():
        run(new.parent, "git", "init", "--quiet", "--bare", repository)
        for tree in (old, new):
            git = ["git", "-c", "user.name=sdl", "-c", "user.email=sdl@example.com", f"--git-dir={repository}"]
            run(tree, *git, "--work-tree=.", "add", "--all")
            run(tree, *git, "--work-tree=.", "commit", "--quiet", "--message", tree.name)
    store = new.with_name(f"{new.name}.store")
    shutil.rmtree(store, ignore_errors=True)
    pack = json.loads(run(repository, binary, "--store", store, "delta", "HEAD^", "HEAD", "--format", "json"))
    old_ids = {change["symbol"]: change["from"] for change in pack["changes"] if change["from"]}
    return [
        Finding((dotted(old_ids.get(found["symbol"], found["symbol"])),), found["rule"], found["reason"])
        for found in pack["breakingChanges"]
    ]


def dotted(symbol: str) -> str:
    """`shop.cart.Cart.add` for `shop/cart.py:Cart.add~2`."""
    path, _, key = symbol.partition(":")
    module = path.rsplit(".", 1)[0].removesuffix("/__init__").replace("/", ".")
    return f"{module}.{key.partition('~')[0]}".rstrip(".")


def is_same(theirs: Finding, ours: Finding) -> bool:
    (path,) = ours.paths
    is_loss = ours.kind in {"removed", "renamed", "moved", "export-removed", "kind-changed"}
    if is_loss and theirs.kind == "object_removed" and path.startswith(f"{theirs.paths[0]}."):
        return True
    if is_loss and any(other.startswith(f"{path}.") for other in theirs.paths):
        is_about_module = ours.kind == "export-removed"
        return not is_about_module or theirs.paths[0].rpartition(".")[2] in ours.detail.replace(",", " ").split()
    if theirs.kind == "object_removed" and ours.kind == "supertype-removed":
        return theirs.paths[0].rpartition(".")[0] == path
    return path in theirs.paths and (is_loss or not theirs.detail or theirs.detail in ours.detail.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the releases are kept")
    parser.add_argument("--sdl", type=Path, default=SDL)
    parser.add_argument("--only", help="the name of one distribution")
    parser.add_argument("--beyond", action="store_true", help="also list what only sdl finds")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with LABELS.open() as rows:
        labels = {(row["object"], row["kind"]): row for row in csv.DictReader(rows, delimiter="\t")}

    totals = Counter[str]()
    for distribution, package, *versions in PAIRS:
        if arguments.only not in {None, distribution}:
            continue
        old, new = (unpack(distribution, package, version, folder) for version in versions)
        theirs, ours = griffe_findings(package, old, new), sdl_findings(arguments.sdl.resolve(), old, new)
        counts = Counter({"griffe": len(theirs), "sdl": len(ours)})
        for finding in theirs:
            if any(is_same(finding, found) for found in ours):
                counts["both"] += 1
                continue
            verdict = labels.get((finding.paths[0], finding.kind), {}).get("verdict", "unlabelled")
            counts[f"only griffe, {verdict}"] += 1
            if verdict in {"true", "unlabelled"}:
                print(f"  {verdict}: {finding.paths[0]} {finding.kind} {finding.detail}")
        for found in ours:
            if not any(is_same(finding, found) for finding in theirs):
                counts["only sdl"] += 1
                if arguments.beyond:
                    print(f"  only sdl: {found.paths[0]} {found.kind}: {found.detail}")
        print(distribution, *versions, dict(counts))
        totals += counts
    print("all", dict(totals))


if __name__ == "__main__":
    main()
