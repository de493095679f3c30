#!/usr/bin/env python3
"""Does five kinds of task on real applications, once with `rg` and line ranges and once with sdl's tools.

    benchmarks/tasks.py FOLDER... [--sdl BINARY] [--stores FOLDER] [--only TEXT] [--show]

Each file in `labels/tasks` has the tasks of one application, and is named after its clone in one of the folders. The
clone is only read, and must be at the pinned commit. Both sides follow the same rules:

- The scripted calls are made in order, until the replies hold the whole answer.
- A call may use only the words of the task, of earlier replies and of `COMMON_WORDS`, and line numbers near those
  that a reply showed. A script that breaks this rule ends there, and its answer is incomplete.
- The cost is the number of calls, and the characters that a model would read.

An answer has `places` that the replies must give as a path with a line, and patterns that they must match (`shows`).
"""

import argparse
import json
import re
import subprocess
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from common import ROOT, SDL, run

KINDS = ["fix", "trace", "request", "rename", "orient"]
# What anyone knows before seeing a repository: commands, keywords, and the usual names of files and folders.
COMMON_WORDS = """sed head glob max depth type
    def self func function class fun public export async const import insert into create update table model save post
    test tests spec gen src app api main routes route urls views controller controllers config web java php tsx html
    erb blade vue readme package json toml makefile gemfile pom xml composer requirements txt mod agents contributing
    github workflows yml hidden run pytest rspec cargo manage mvnw gradlew dotnet artisan pest phpunit rails csproj
    heading action await ctx client mutation filename django flask fastapi laravel spring react vue svelte next
    pyproject true outbound inbound cross service calls"""
# A line range may reach this far from a line that a reply showed.
NEAR_LINES = 60
# The first call of someone who knows nothing of a repository.
FIRST_LOOK = (
    r"""ls -p; rg -N -m6 '^\s*(<i>|[^\[<!`\s-]|\[\w)' README.md; rg -N -m1 --max-depth 2 -g package.json -g Makefile"""
    r""" -g README.md -g AGENTS.md '"test":|pytest|rspec|(go|cargo|manage.py|mvnw|gradlew|dotnet|artisan) test';"""
    r""" rg -Nio -m1 --max-depth 2 -g package.json -g requirements.txt -g pyproject.toml -g Gemfile -g composer.json"""
    r""" '(^|[" ])(django|flask|fastapi|rails|laravel|react|vue|svelte|next)["=/\[]'"""
)

Call = Any


@dataclass
class Attempt:
    replies: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    @property
    def characters(self) -> int:
        return sum(map(len, self.replies))


def shown_places(reply: str, files: set[str]) -> set[str]:
    """Each number of a reply, with the file that was last named before it."""
    places = set()
    path = ""
    for line in reply.splitlines():
        for word in re.split(r"[\s:,;]+", line):
            # `rg` joins a path, a line of context and its number with dashes.
            context = re.match(r"(.+?)-(\d+)-", word)
            if context and context[1] in files:
                path, word = context[1], context[2]
            if word.removeprefix("./") in files:
                path = word.removeprefix("./")
            elif number := re.match(r"\+?L?(\d+)(-|$)", word):
                places.add(f"{path}:{number[1]}")
    return places


def missing_from(replies: list[str], task: dict[str, Any], files: set[str]) -> list[str]:
    shown = set().union(*(shown_places(reply, files) for reply in replies))
    places = [f"{path}:{line}" for path, lines in task.get("places", {}).items() for line in lines]
    patterns = [pattern for pattern in task.get("shows", []) if not re.search(pattern, "\n".join(replies))]
    return [place for place in places if place not in shown] + patterns


def unknown_parts(call: Call, known: str) -> list[str]:
    """The words and line numbers of a call that its maker could not have known."""
    if isinstance(call, str):
        text = re.sub(r"\\\w|(?<!\S)-[a-zA-Z]+ ?\d*", " ", call)
    else:
        text = " ".join(str(value) for name, value in call.items() if name not in ("action", "limit", "maxTokens"))
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])", text)
    vocabulary = f"{known} {COMMON_WORDS}".lower()
    seen = [1, *map(int, re.findall(r"\d{1,6}", known))]
    numbers = [number for number in re.findall(r"\d+", text) if all(abs(int(number) - n) > NEAR_LINES for n in seen)]
    return [word for word in words if word.lower() not in vocabulary] + numbers


def attempt(task: dict[str, Any], calls: list[Call], answer: Callable[[Call], str], files: set[str]) -> Attempt:
    done = Attempt()
    for call in calls:
        if unknown := unknown_parts(call, "\n".join([task["text"], *done.replies])):
            done.missing.append(f"(a call uses {', '.join(unknown)}, which nothing showed)")
            break
        done.replies.append(answer(call))
        done.missing = missing_from(done.replies, task, files)
        if not done.missing:
            break
    return done


def output(clone: Path, *command: str | Path) -> str:
    """What a command prints. An error is a reply too."""
    done = subprocess.run(command, cwd=clone, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def attempts(application: dict[str, Any], clone: Path, binary: Path, store: Path, only: str) -> list[dict[str, Any]]:
    if not run(clone, "git", "rev-parse", "HEAD").startswith(application["commit"]):
        raise SystemExit(f"{clone} must be {application['repository']} at {application['commit']}")
    files = set(run(clone, "git", "ls-files", "-z").split("\0")) - {""}
    tasks = [task for task in application["task"] if only in f"{clone.name} {task['kind']}"]
    if tasks and not store.exists():
        run(clone, binary, "--store", store, "build", "HEAD")

    def shell(options: str) -> Callable[[Call], str]:
        # Sorted output is the same on every run, and no line is longer than a careful user would let it be.
        prelude = f'rg() {{ command rg --no-config --sort path -M 200 --max-columns-preview {options} "$@"; }}; '
        return lambda command: output(clone, "bash", "-c", prelude + command)

    def tool(call: Call) -> str:
        arguments = {name: value for name, value in call.items() if name != "action"}
        return output(clone, binary, "--store", store, "call", call["action"], json.dumps(arguments), "--text")

    results = []
    for task in tasks:
        commands = [FIRST_LOOK, *task.get("rg", [])] if task["kind"] == "orient" else task["rg"]
        calls = [{name: task["text"] if value == "$task" else value for name, value in c.items()} for c in task["sdl"]]
        sides = {
            "rg": attempt(task, commands, shell(""), files),
            "heading": attempt(task, commands, shell("--heading"), files),
            "sdl": attempt(task, calls, tool, files),
        }
        results.append({"name": clone.name, "kind": task["kind"], "held": application.get("held", False), **sides})
    return results


def row(label: str, results: list[dict[str, Any]]) -> str:
    cells = [f"{label} ({len(results)})"]
    for side in ["rg", "sdl"]:
        done: list[Attempt] = [result[side] for result in results]
        calls, characters = sum(len(it.replies) for it in done), sum(it.characters for it in done)
        cells += [str(calls), f"{characters:,}", str(sum(not it.missing for it in done))]
    cost = {side: sum(result[side].characters for result in results) for side in ["rg", "heading", "sdl"]}
    return f"| {' | '.join(cells)} | {cost['sdl'] / cost['rg']:.2f} | {cost['sdl'] / cost['heading']:.2f} |"


def report(results: list[dict[str, Any]], show: bool) -> None:
    for result in results:
        for side in ["rg", "sdl"]:
            done = result[side]
            lacks = f"; lacks {', '.join(done.missing)}" if done.missing else ""
            print(f"{result['name']} {result['kind']} {side}: {len(done.replies)} calls, {done.characters}{lacks}")
            if show:
                print("\n".join(done.replies))
    for is_held, title in [(False, "Tuned on"), (True, "Held out")]:
        group = [result for result in results if result["held"] == is_held]
        if group:
            print(f"\n| {title} | rg: calls | characters | complete | sdl: calls | characters | complete", end="")
            print(" | Share of rg's characters | With `--heading` |\n| --- |" + " --: |" * 8)
            for kind in KINDS:
                if of_kind := [result for result in group if result["kind"] == kind]:
                    print(row(kind, of_kind))
            print(row("all", group))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="folders that hold the clones")
    parser.add_argument("--sdl", type=Path, default=SDL)
    parser.add_argument("--stores", type=Path, help="keep the indexes here, and use those that are here already")
    parser.add_argument("--only", default="", help="only the tasks with this text in 'APPLICATION KIND'")
    parser.add_argument("--show", action="store_true", help="print the replies")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted((ROOT / "benchmarks/labels/tasks").glob("*.toml")):
            clones = [folder / path.stem for folder in options.folders if (folder / path.stem).is_dir()]
            if not clones:
                print(f"{path.stem}: no clone, so its tasks are left out")
                continue
            store = (options.stores or Path(scratch)).resolve() / path.stem
            results += attempts(tomllib.loads(path.read_text()), clones[0], options.sdl.resolve(), store, options.only)
    report(results, options.show)


if __name__ == "__main__":
    main()
