"""Fits the gate on the logs of replays, and prints how it does on each project when that is left out.

    python -m benchmarks.fit_gate LOGS/*.jsonl [--write] [--each FOLDER] [--unlabelled]

The logs come from benchmarks.replay, benchmarks.saved_statements and benchmarks.decisions. About a third
of a replay's occasions are never read here, and benchmarks.serving scores those.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from afterword.shared.serving.gate import BARS, BY_WORDS, MEANING, SHIPPED, Gate

from .logistic import ALL, Example, fit, report, without_features
from .relevance import Occasion, occasions_in, read_labels

# These may only count against a record, and the other features only for it, whatever a few labels say.
AGAINST = (
    *("(prompt is slight)", "(rivals)", "(is prose)", "(is observed)", "(is a candidate)", "(is inferred)"),
    *("(meaning, by recency)", "(meaning, of a routine errand)"),
)
# For each project and gate, the records that are labelled: at so many occasions, so many of the likeliest.
OCCASIONS = {Gate.STATEMENT: 40, Gate.PAST: 130, Gate.FILE: 90}
LIKELIEST = 3


def unlabelled(occasions: list[Occasion], labels: dict[str, bool]) -> str:
    taken, texts = defaultdict(int), []
    for occasion in sorted(occasions, key=lambda each: each.key):
        wanted = {}
        for gate, most in OCCASIONS.items():
            near = [each for each in occasion.near if each["gate"] == gate and each["text"]][:LIKELIEST]
            if near and taken[occasion.project, gate] < most:
                taken[occasion.project, gate] += 1
                wanted |= {each["id"]: each["text"] for each in near}
        texts.append(occasion.to_label(wanted, labels))
    return "".join(texts)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--each", type=Path, help="write here the weights without each log's project")
    parser.add_argument("--unlabelled", action="store_true", help="print what is to be labelled")
    options = parser.parse_args()
    labels = read_labels()
    occasions = [each for log in options.logs for each in occasions_in(log) if not each.is_held_out]
    if options.unlabelled:
        print(unlabelled(occasions, labels), end="")
        return
    examples = defaultdict(list)
    for occasion in occasions:
        for each in occasion.near:
            if each["gate"] in OCCASIONS and (key := occasion.pair(each["id"])) in labels:
                examples[each["gate"]].append(Example(occasion.project, each["features"], labels[key]))
    fitted = {}
    for gate in Gate:
        with_vectors = [each for each in examples[gate] if "(meaning)" in each.features]
        for name, some in (
            (gate, with_vectors),
            (gate + BY_WORDS, without_features(examples[gate], MEANING)),
        ):
            fitted[name] = fit(
                some, signs={n: -1 if n in AGAINST else 1 for each in some for n in each.features}
            )
            report(name, some, fitted[name], BARS[gate])
    targets = {log.stem: options.each / f"{log.stem}.json" for log in options.logs if options.each}
    for project, file in (targets | ({ALL: SHIPPED} if options.write else {})).items():
        weights = {name: each.get(project, each[ALL]) for name, each in fitted.items()}
        file.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
