#!/usr/bin/env python3
"""Count the o200k tokens of cards, class skeletons and hot paths of random symbols, and check budgets."""

import argparse
import csv
import json
import random
import re
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

from agent import agent_on
from common import sdl

SAMPLE = 500
BUDGETS = [150, 300, 1000]


def measure(corpus: Path) -> tuple[str, int]:
    chance = random.Random(1)
    with agent_on(corpus) as agent:
        dump = sdl(corpus, agent.store, "dump", "symbols").splitlines()
        symbols = list(csv.DictReader(dump, delimiter="\t", quoting=csv.QUOTE_NONE))

        def sample(*kinds: str) -> list[dict[str, str]]:
            rows = [row for row in symbols if row["kind"] in kinds]
            return chance.sample(rows, min(SAMPLE, len(rows)))

        def size(action: str, row: dict[str, str], **arguments: object) -> int:
            return agent.tokens(agent.ask(action, symbolId=row["id"], **arguments))

        def commonest_words(row: dict[str, str]) -> list[str]:
            lines = (corpus / row["path"]).read_text(errors="replace").split("\n")
            words = re.findall(r"\w{3,200}", "\n".join(lines[int(row["start"]) - 1 : int(row["end"])]))
            return [word for word, _ in Counter(words).most_common(2)] or ["self"]

        kinds = {row["kind"] for row in symbols} - {"module"}
        cards = [size("symbol.getCard", row) for row in sample(*kinds)]
        classes, functions = sample("class"), sample("function", "method")
        skeletons = [size("code.getSkeleton", row) for row in classes]
        hot_paths = [size("code.getHotPath", row, identifiersToFind=commonest_words(row)) for row in functions]

        within = []
        for row in classes[:20] + functions[:20]:
            words, task = commonest_words(row), row["qualified"]
            for budget in BUDGETS:
                window = {"reason": task, "expectedLines": 180, "identifiersToFind": words}
                sizes = [
                    size("code.getSkeleton", row, maxTokens=budget),
                    size("code.getHotPath", row, identifiersToFind=words, maxTokens=budget),
                    size("code.needWindow", row, maxTokens=budget, **window),
                    agent.tokens(agent.ask("slice.build", taskText=task, budget={"maxEstimatedTokens": budget})),
                    agent.tokens(agent.ask("context", taskText=task, budget={"maxTokens": budget})),
                ]
                within += [tokens <= budget for tokens in sizes]
        listing = agent.tokens(json.dumps(agent.request("tools/list"), separators=(",", ":")))
    figures = [median(cards), quantiles(cards, n=20)[-1], median(skeletons), median(hot_paths)]
    cells = " | ".join(f"{figure:.0f}" for figure in figures)
    return f"| {corpus.name} | {cells} | {within.count(False)} of {len(within)} |", listing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    for corpus in parser.parse_args().corpora:
        row, listing = measure(corpus)
        print(row, flush=True)
    print(f"tools/list: {listing} tokens")


if __name__ == "__main__":
    main()
