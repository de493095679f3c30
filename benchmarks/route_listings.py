#!/usr/bin/env python3
"""Compare the routes that sdl finds in a local clone with the framework's own listing.

The listing is a file with one `METHOD path` on each line. None of the clone's code is run. The names of parameters and
a final slash do not count, and a route that sdl lists as `ANY` stands for every method of its path.
"""

import argparse
import re
import tempfile
from pathlib import Path

from routes import found

# How frameworks spell a parameter: `[id]`, `{id}`, `<int:id>`, `(?P<id>\d+)`, `:id` and `*rest`.
PARAMETER = re.compile(r"\(\?P<[^)]*\)|\[+[^/]*\]|\{(?!\?\})[^}=]*\}|<[^>]*>|(?<=/)(?:\*+:?|:)\w*(?:\([^)]*\))?[*?]?")


def normalised(route: str) -> tuple[str, str]:
    method, path = route.split(maxsplit=1)
    return method.upper(), "/" + PARAMETER.sub("{}", path.strip()).strip("/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("listing", type=Path)
    parser.add_argument("--only", default="", help="count only the routes whose `METHOD path` has this pattern in it")
    parser.add_argument("--ignore-case", action="store_true", help="for ASP.NET, which matches paths in any case")
    arguments = parser.parse_args()
    wanted = re.compile(arguments.only)

    lines = arguments.listing.read_text().splitlines()
    listed = {normalised(line) for line in lines if line.strip() and wanted.search(line)}
    with tempfile.TemporaryDirectory() as store:
        ours = {normalised(route) for route in found(arguments.clone.resolve(), Path(store)) if wanted.search(route)}

    if arguments.ignore_case:
        listed, ours = ({(method, path.lower()) for method, path in routes} for routes in (listed, ours))

    listed_paths = {path for _, path in listed}
    missed = {(method, path) for method, path in listed - ours if ("ANY", path) not in ours}
    false = {(method, path) for method, path in ours - listed if method != "ANY" or path not in listed_paths}
    for label, routes in (("missed", missed), ("false", false)):
        for method, path in sorted(routes):
            print(label, method, path)
    print(f"listed {len(listed)}, found {len(listed) - len(missed)}, missed {len(missed)}, false {len(false)}")


if __name__ == "__main__":
    main()
