"""What a replay served: how often, at what cost, and how much of it was relevant.

    python -m benchmarks.serving LOG.jsonl [--unlabelled]

The log comes from benchmarks.replay. `--unlabelled` prints the sampled pairs that lack a label, in an order
that does not tell which method chose them.
"""

import argparse
import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median

LABELS = Path(__file__).parent / "data" / "serving-labels.tsv"
SAMPLE = 100
RUNNERS_UP = 3
ON_OCCASION = ("prompt", "tool", "failure")  # the rules at a start answer nothing, so have no relevance


@dataclass(frozen=True)
class Pair:
    key: str
    occasion: str
    text: str
    channel: str = ""


def pair(entry: dict, record: str, text: str = "", channel: str = "") -> Pair:
    key = hashlib.sha256(f"{entry['ref']} {record} {channel}".encode()).hexdigest()[:12]
    return Pair(key, entry["text"], text or entry["texts"][record], channel)


def served(entry: dict) -> list[Pair]:
    """Each as the line that the agent was given."""
    lines = {line[3:15]: line.partition("] ")[2] for line in (entry["reply"] or "").splitlines()}
    return [
        pair(entry, record, lines[record], each["channel"])
        for each in entry["injections"]
        if each["channel"] in ON_OCCASION
        for record in each["records"]
    ]


def passed_over(entry: dict, kind: str | None = None) -> list[Pair]:
    """The best candidates that were neither served nor in the context already."""
    left = [each for each in entry["candidates"] if not each["served"] and "context" not in each["reason"]]
    return [pair(entry, each["matched"]) for each in left[:RUNNERS_UP] if kind in (None, each["kind"])]


def sample(items: list, key) -> list:
    return sorted(items, key=lambda each: hashlib.sha256(key(each).encode()).digest())[:SAMPLE]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("log", type=Path)
    parser.add_argument("--unlabelled", action="store_true")
    options = parser.parse_args()
    entries = [json.loads(line) for line in options.log.read_text().splitlines()]
    rows = (line.split("\t") for line in LABELS.read_text().splitlines() if not line.startswith("#"))
    labels = {key: label == "relevant" for key, label in rows}

    prompts = [entry for entry in entries if entry["point"] == "prompt"]
    typed = sample([entry for entry in prompts if "candidates" in entry], lambda entry: entry["ref"])
    everything = [each for entry in entries for each in served(entry)]
    drawn = sample(everything, lambda each: each.key)
    by_prompt = [each for each in everything if each.channel == "prompt"]
    searched = {entry["ref"]: [pair(entry, each) for each in entry["search"]] for entry in typed}
    pools = {entry["ref"]: searched[entry["ref"]] + passed_over(entry) for entry in typed}
    if options.unlabelled:
        wanted = {
            each.key: each for each in (*drawn, *by_prompt, *(p for pool in pools.values() for p in pool))
        }
        for each in sorted(wanted.values(), key=lambda each: (each.occasion, each.key)):
            if each.key not in labels:
                print(json.dumps({"key": each.key, "occasion": each.occasion, "text": each.text}))
        return

    def relevant(pairs: list[Pair]) -> str:
        known = [labels[each.key] for each in pairs if each.key in labels]
        return share(sum(known), len(known)) + f"; {len(pairs) - len(known)} unlabelled" * (
            len(known) < len(pairs)
        )

    def any_relevant(pairs: list[Pair]) -> bool:
        return any(labels.get(each.key) for each in pairs)

    chars = Counter(dict.fromkeys((entry["session"] for entry in entries), 0))
    for entry in entries:
        chars[entry["session"]] += sum(each["chars"] for each in entry["injections"])
    print(f"Prompts with an injection: {share(sum(bool(served(each)) for each in prompts), len(prompts))}")
    print(f"Characters a session: median {median(chars.values()):,.0f}, most {max(chars.values()):,}")
    print(f"Items by channel: {dict(Counter(each.channel for each in everything))}")
    print(f"Relevant, a sample of all: {relevant(drawn)}")
    for channel in ON_OCCASION:
        print(f"    of it, {channel}: {relevant([each for each in drawn if each.channel == channel])}")
    print(f"Relevant, all that prompts brought: {relevant(by_prompt)}")
    print(f"Relevant, plain top-three search: {relevant([p for each in searched.values() for p in each])}")
    for name, pool in (
        ("a memory", lambda e: passed_over(e, "memory")),
        ("anything", lambda e: pools[e["ref"]]),
    ):
        missed = sum(any_relevant(pool(each)) and not any_relevant(served(each)) for each in typed)
        print(f"Prompts that missed {name} relevant: {share(missed, len(typed))}")
    helped = sum(any_relevant(served(each)) for each in typed)
    print(f"Prompts that brought something relevant: {share(helped, len(typed))}")


if __name__ == "__main__":
    main()
