"""What replays served at prompts and opened files: how often, at what cost, and how much was relevant.

    python -m benchmarks.serving LOGS/*.jsonl [--unlabelled]

The logs come from benchmarks.replay, one for each project. Only occasions that no fit has read are scored.
`--unlabelled` prints what lacks a label, in an order that does not tell whether it was served.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from .relevance import Occasion, occasions_in, read_labels

PROMPTS, SERVED = 50, 40  # sampled from each project: of all its prompts, and of each channel's firings
RUNNERS_UP = 3  # of what the gate weighed; a plain search's hits are labelled too
CHANNELS = ("prompt", "file")


def samples(occasions: list[Occasion]) -> tuple[list[Occasion], list[Occasion]]:
    """Returns some prompts, and some occasions at which something was served."""
    tested = sorted((each for each in occasions if each.is_held_out), key=lambda each: each.key)
    firings = [
        [each for each in tested if each.channel == name and each.served][:SERVED] for name in CHANNELS
    ]
    return [each for each in tested if each.channel == "prompt"][:PROMPTS], [*firings[0], *firings[1]]


def pool_of(occasion: Occasion) -> dict[str, str]:
    """Returns the texts, by id, among which a prompt's relevant past is looked for."""
    weighed = [each for each in occasion.near if each["gate"] != "search"][:RUNNERS_UP]
    searched = [each for each in occasion.near if each["gate"] == "search"]
    return {each["id"]: each["text"] for each in (*searched, *weighed) if each["text"]} | occasion.served


def count(occasions: list[Occasion], labels: dict[str, bool]) -> Counter[str]:
    prompts, firings = samples(occasions)
    counts = Counter(prompts=sum(each.channel == "prompt" for each in occasions))
    counts["fired"] = sum(each.channel == "prompt" and bool(each.served) for each in occasions)
    for occasion in firings:
        for record in occasion.served:
            counts.update(
                {occasion.channel: 1, f"relevant {occasion.channel}": +labels[occasion.pair(record)]}
            )
    for occasion in prompts:
        if relevant := {record for record in pool_of(occasion) if labels[occasion.pair(record)]}:
            held = {each["id"] for each in occasion.near if each["held"]}
            counts.update(wanting=1, given=+bool(relevant & (held | occasion.served.keys())))
    return counts


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--unlabelled", action="store_true")
    options = parser.parse_args()
    labels, by_project = read_labels(), {log.stem: occasions_in(log) for log in options.logs}
    if options.unlabelled:
        for prompts, firings in map(samples, by_project.values()):
            wanted = {each.key: (each, each.served) for each in firings}
            wanted |= {each.key: (each, pool_of(each)) for each in prompts}
            print(
                "".join(each.to_label(texts, labels) for _, (each, texts) in sorted(wanted.items())), end=""
            )
        return
    counts = {project: count(occasions, labels) for project, occasions in by_project.items()}
    for project, each in (counts | {"all": sum(counts.values(), Counter())}).items():
        relevant = "; ".join(f"{name} {share(each[f'relevant {name}'], each[name])}" for name in CHANNELS)
        print(
            f"{project}: relevant at a {relevant}; prompts that bring something "
            f"{share(each['fired'], each['prompts'])}; with something relevant in the past that have it "
            f"{share(each['given'], each['wanting'])}"
        )
    chars = defaultdict(int)
    for entry in (json.loads(line) for log in options.logs for line in log.read_text().splitlines()):
        chars[entry["session"]] += sum(each["chars"] for each in entry["injections"])
    print(f"Characters in a session: median {median(chars.values()):,.0f}, most {max(chars.values()):,}")


if __name__ == "__main__":
    main()
