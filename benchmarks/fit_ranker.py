"""Fits the ranker's weights and its relevance, and checks both on queries that they were not fitted on.

    python -m benchmarks.fit_ranker DATA/coding DATA/locomo DATA/longmemeval [--ablate] [--write]

It runs the query worker's own engine over the stores that benchmarks.retrieval imported.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from afterword.shared.search.ranking.ranker import WEIGHTS_FILE, Ranker

from .fitting import fit_order, fit_relevance
from .harness import DEFAULT_WORK
from .retrieval import KEPT_GOLD, metrics, prepared
from .samples import Bench, Sample

FOLDS = 5
MEANING_ONLY_WEIGHT = 0.15
LOOKUPS_WEIGHT = 0.1  # for each set, beside its own questions


def fit(benches: Sequence[Bench], keep, signals: Sequence[str], *, relevance: bool = False) -> Ranker:
    """`keep` says which samples may be used."""
    groups = []
    for bench in benches:
        # A larger set says more, but must not drown the others.
        weight, asked = min(1, (len(bench.asked) / 400) ** 0.5), list(filter(keep, bench.asked))
        groups += [(weight, asked), (weight * MEANING_ONLY_WEIGHT, [each.meaning_only for each in asked])]
        groups.append((LOOKUPS_WEIGHT, list(filter(keep, bench.lookups))))
    order = fit_order([group for group in groups if group[1]], signals)
    if not relevance:
        return Ranker(order, {"bias": 0}, {"bias": 0})
    related = [list(filter(keep, each)) for bench in benches for each in (bench.asked, bench.lookups)]
    unrelated = [list(filter(keep, each)) for bench in benches for each in bench.unrelated.values()]
    return Ranker(
        order,
        fit_relevance(related, unrelated, order, with_model=True),
        fit_relevance(related, unrelated, order, with_model=False),
    )


def by_fold(benches: Sequence[Bench], signals: Sequence[str], *, relevance: bool = False) -> list[Ranker]:
    return [
        fit(benches, lambda sample, fold=fold: sample.fold != fold, signals, relevance=relevance)
        for fold in range(FOLDS)
    ]


def quality(bench: Bench, samples: Sequence[Sample], rankers: Sequence[Ranker]) -> str:
    found = [[name for name, _ in bench.search(sample, rankers[sample.fold])] for sample in samples]
    return " ".join(
        f"{name} {value:.3f}" for name, value in metrics([s.question for s in samples], found).items()
    )


def report(label: str, benches: Sequence[Bench], rankers_for) -> None:
    columns = [f"{bench.name} {quality(bench, bench.asked, rankers_for(bench))}" for bench in benches]
    first = [
        bench.search(sample, rankers_for(bench)[sample.fold])[0][0] in sample.question.gold
        for bench in benches
        for sample in bench.lookups
    ]
    print(f"{label:<26}", " | ".join(columns), f"| lookups first {np.mean(first):.3f}", flush=True)


def report_floor(benches: Sequence[Bench], rankers: Sequence[Ranker]) -> None:
    """A query gets nothing exactly when its most relevant candidate is under the floor."""
    gold, strays = {}, {}
    for bench in benches:
        hits = [(s, hit) for s in bench.asked for hit in bench.search(s, rankers[s.fold])]
        gold[bench.name] = [relevance for sample, (name, relevance) in hits if name in sample.question.gold]
        for other, samples in bench.unrelated.items():
            strays[bench.name, other] = np.array([s.most_relevant(rankers[s.fold]) for s in samples])
    for (name, other), best in strays.items():
        floor = np.quantile(gold[name], 1 - KEPT_GOLD)
        print(
            f"floor on {name:<12} {floor:.2f}: nothing for {np.mean(best < floor):.1%} of {other}. "
            f"At 0.5: {np.mean(best < 0.5):.1%}, keeping {np.mean(np.array(gold[name]) >= 0.5):.1%} of gold"
        )
    floor = np.quantile(np.concatenate(list(gold.values())), 1 - KEPT_GOLD)
    silent = np.mean(np.concatenate(list(strays.values())) < floor)
    print(f"one floor for all sets, {floor:.2f}: nothing for {silent:.1%} of the unrelated questions")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    parser.add_argument("--ablate", action="store_true", help="also fit without each signal")
    parser.add_argument(
        "--write", action="store_true", help="make the weights fitted on all sets the default"
    )
    options = parser.parse_args()
    benches = [Bench(each, prepared(each, options.work), options.sets, FOLDS) for each in options.sets]
    signals = list(benches[0].asked[0].candidates.signals)

    rankers = by_fold(benches, signals, relevance=True)
    report("cross-validated", benches, lambda _: rankers)
    if len(benches) > 1:
        others = {b.name: fit([each for each in benches if each is not b], bool, signals) for b in benches}
        report("fitted on the other sets", benches, lambda bench: [others[bench.name]] * FOLDS)
        report_floor(benches, rankers)
    for signal in signals if options.ablate else ():
        without = by_fold(benches, [each for each in signals if each != signal])
        report(f"without {signal}", benches, lambda _, without=without: without)

    weights = json.dumps(asdict(fit(benches, bool, signals, relevance=True)), indent=2)
    WEIGHTS_FILE.write_text(weights + "\n") if options.write else print(weights)


if __name__ == "__main__":
    main()
