#!/usr/bin/env python3
"""Ask generated questions, and compare the tokens of the replies with reading files and with grep.

Questions and their facts come from the compiler's answers in corpora/gold and from the source, not from sdl.
A question is answered only if the replies hold every fact. One that is not saves nothing.
"""

import argparse
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from agent import Agent, agent_on
from common import gold

OF_EACH_KIND = 10


@dataclass
class Question:
    kind: str
    action: str
    name: str
    facts: set[str]
    files: set[str]
    grep: str
    arguments: dict[str, object] = field(default_factory=dict)


def parameters(text: str, name: str) -> set[str]:
    """The words in the first brackets after the name, without comments."""
    text = re.sub(r"(#|//).*|/\*(?s:.*?)\*/", "", text)
    start = text.find("(", text.find(name))
    depth = 0
    for end in range(max(start, 0), len(text)):
        depth += {"(": 1, ")": -1}.get(text[end], 0)
        if depth == 0:
            return set(re.findall(r"\w+", text[start:end]))
    return set()


def questions(corpus: Path) -> Iterator[Question]:
    """Only about names that are defined once, so that the name alone is the question."""
    defined = [row for row in gold(corpus.name, "defs") if row["kind"] in {"class", "function", "constructor"}]
    namesakes = Counter(row["name"] for row in defined if row["kind"] != "constructor")
    sites = defaultdict(set)
    for call in gold(corpus.name, "calls"):
        if call["role"] == "call":
            sites[call["dst_path"], call["dst_line"]].add((call["path"], call["line"]))
    for row in defined:
        path, name, start, end = row["path"], row["name"], int(row["start"]), int(row["end"])
        if namesakes[name] != 1 or not name.isidentifier() or row["kind"] == "constructor":
            continue
        lines = (corpus / path).read_text(errors="replace").split("\n")
        word = rf"\b{name}\b"
        if row["kind"] == "function":
            if accepted := parameters("\n".join(lines[int(row["line"]) - 1 : end]), name) - {"self"}:
                yield Question("accepts", "symbol.getCard", name, accepted, {path}, word)
            if calls := sites[path, row["line"]]:
                facts, files = {f"{file}:{line}" for file, line in calls}, {file for file, _ in calls}
                yield Question("callers", "symbol.getCallers", name, facts, files, word)
            continue
        inside = (other for other in defined if other["path"] == path and start < int(other["start"]) <= end)
        if members := {
            other["name"] for other in inside if other["kind"] == "function" and other["name"].isidentifier()
        }:
            declarations = rf"\b(class|def|fn|public|protected|private)\b.*\b({'|'.join([name, *sorted(members)])})\b"
            yield Question("shape", "code.getSkeleton", name, members, {path}, declarations)
        assigned = defaultdict(set)
        for number in range(start, end + 1):
            if found := re.match(r"\s*((?:self|this)\.\w+) = ", lines[number - 1]):
                assigned[found[1]].add(f"{number} {found[1]}")
        for member, facts in assigned.items():
            arguments: dict[str, object] = {"identifiersToFind": [member], "contextLines": 0}
            yield Question("set", "code.getHotPath", name, facts, {path}, rf"{re.escape(member)} =", arguments)


def replies(agent: Agent, question: Question) -> list[str]:
    """Follows pages. For an ambiguous name it tries the candidates, and pays for each."""
    texts = [agent.ask(question.action, symbolId=question.name, **question.arguments)]
    candidates = re.search(r"use one of these ids: (.*)", texts[0])
    for symbol in candidates[1].split(", ") if candidates else [question.name]:
        if candidates:
            texts.append(agent.ask(question.action, symbolId=symbol, **question.arguments))
        while more := re.search(r'for more, cursor "(.*)"|repeat with startLine (\d+)', texts[-1]):
            page = {"cursor": more[1]} if more[1] else {"startLine": int(more[2])}
            texts.append(agent.ask(question.action, symbolId=symbol, **question.arguments, **page))
    return texts


def facts_in(kind: str, text: str) -> set[str]:
    if kind == "callers":
        by_file = re.findall(r"^([^\s:]+):(.*)", text, re.M)
        return {f"{path}:{line}" for path, rest in by_file for line in re.findall(r"(?<=[L,])\d+", rest)}
    if kind == "set":
        return {" ".join(found) for found in re.findall(r"^(\d+) +([\w.]+) = ", text, re.M)}
    return set(re.findall(r"\w+", text))


def trial(corpus: Path, agent: Agent, question: Question) -> tuple[bool, float, float]:
    text = "\n".join(replies(agent, question))
    if missing := question.facts - facts_in(question.kind, text):
        print(f"  {corpus.name} {question.kind} {question.name}: missing {sorted(missing)[:3]}")
        return False, 0, 0
    path = min(question.files)
    # Grep is told the language, and for a class even the file.
    scope = path if question.kind in {"shape", "set"} else f"*{Path(path).suffix}"
    command = ["git", "grep", "--heading", "-n", "-C3", "-P", "-e", question.grep, "--", scope]
    grep = subprocess.run(command, cwd=corpus, capture_output=True, text=True, errors="replace", check=False).stdout
    files = sum(agent.tokens((corpus / file).read_text(errors="replace")) for file in question.files)
    spent = agent.tokens(text)
    return True, 1 - spent / files, 1 - spent / max(agent.tokens(grep), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    results: dict[str, list[tuple[bool, float, float]]] = defaultdict(list)
    for corpus in arguments.corpora:
        generated = list(questions(corpus))
        with agent_on(corpus) as agent:
            for kind in ["accepts", "callers", "shape", "set"]:
                pool = [question for question in generated if question.kind == kind]
                results[kind] += [trial(corpus, agent, q) for q in chance.sample(pool, min(OF_EACH_KIND, len(pool)))]
    results["all"] = [one for trials in results.values() for one in trials]
    for kind, trials in results.items():
        answered, of_files, of_grep = zip(*trials, strict=True)
        savings = f"{median(of_files):.0%} | {median(of_grep):.0%}"
        print(f"| {kind} | {len(trials)} | {sum(answered) / len(trials):.1%} | {savings} |")


if __name__ == "__main__":
    main()
