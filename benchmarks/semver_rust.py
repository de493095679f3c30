"""Scores `sdl delta` on the test crates of cargo-semver-checks.

    python benchmarks/semver_rust.py CLONE [--sdl BINARY] [--keep-unpublished] [--reasons] [--only TEXT]

CLONE is a local clone of that project, which is only read. A pair of crates counts as breaking if the recorded output
of some lint that asks for a major version names it. sdl's answer is whether it marks any change as breaking.
"""

import argparse
import json
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from common import SDL, run


def major_lints(clone: Path) -> dict[str, list[str]]:
    """The lints that ask for a major version, under the name of each pair that they fire on."""
    fired = defaultdict(list)
    for lint in sorted(clone.glob("src/lints/*.ron")):
        if re.search(r"required_update:\s*Major", lint.read_text()):
            output = (clone / f"test_outputs/query_execution/{lint.stem}.snap").read_text()
            for pair in re.findall(r'"\./test_crates/([^/]+)/"', output):
                fired[pair].append(lint.stem)
    return fired


def findings(binary: Path, pair: Path, keep_unpublished: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sdl = (binary, "--store", folder / "store")
        indexes = []
        for side in ("old", "new"):
            tree = shutil.copytree(pair / side, folder / side)
            if not keep_unpublished:
                for manifest in tree.rglob("Cargo.toml"):
                    manifest.write_text(re.sub(r"(?m)^publish = false\n", "", manifest.read_text()))
            indexes.append(json.loads(run(tree, *sdl, "build", "--json"))["index"])
        pack = json.loads(run(folder, *sdl, "delta", *indexes, "--format", "json"))
    return [f"{change['symbol']}: {reason}" for change in pack["changes"] for reason in change["breakingReasons"]]


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores sdl delta on the test crates of cargo-semver-checks.")
    parser.add_argument("clone", type=Path)
    parser.add_argument("--sdl", type=Path, default=SDL, help="the binary to score")
    parser.add_argument("--keep-unpublished", action="store_true", help="leave `publish = false` in the manifests")
    parser.add_argument("--reasons", action="store_true", help="print every finding")
    parser.add_argument("--only", default="", help="take only the pairs with this text in their names")
    arguments = parser.parse_args()

    truth = major_lints(arguments.clone)
    pairs = [
        old.parent for old in sorted(arguments.clone.glob("test_crates/*/old")) if arguments.only in old.parent.name
    ]
    caught = missed = false_alarms = 0
    for pair in pairs:
        found = findings(arguments.sdl.resolve(), pair, arguments.keep_unpublished)
        if found and pair.name in truth:
            caught += 1
        elif found:
            false_alarms += 1
            print(f"false alarm  {pair.name}: {found[0]}")
        elif pair.name in truth:
            missed += 1
            print(f"missed       {pair.name}: {', '.join(truth[pair.name])}")
        if arguments.reasons:
            print("".join(f"    {pair.name}  {finding}\n" for finding in found), end="")
    print(f"{len(pairs)} pairs: {caught} caught, {missed} missed, {false_alarms} false alarms")
    print(f"precision {caught / max(caught + false_alarms, 1):.3f}, recall {caught / max(caught + missed, 1):.3f}")


if __name__ == "__main__":
    main()
