"""Measures how pairs of statements are related, with the default model's vectors and without.

python -m benchmarks.supersession [--list]
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from afterword.config.settings import Settings
from afterword.shared.embedding.embedder import Embedder
from afterword.shared.embedding.encoders import OnnxEncoder
from afterword.shared.embedding.model import compiled_model
from afterword.shared.learning.novelty import Relation, relate

DATA = Path(__file__).parent / "data"
SETS = ("development", "held-out")
FIGURES = (
    ("Reversals superseded", "supersedes", Relation.SUPERSEDES),
    ("Reversals flagged as unsure", "supersedes", Relation.UNSURE),
    ("Reversals merged as restatements", "supersedes", Relation.RESTATES),
    ("Look-alikes superseded", "lookalike", Relation.SUPERSEDES),
    ("Look-alikes merged as restatements", "lookalike", Relation.RESTATES),
    ("Look-alikes flagged as unsure", "lookalike", Relation.UNSURE),
    ("Restatements recognised", "restates", Relation.RESTATES),
    ("Restatements superseded", "restates", Relation.SUPERSEDES),
)
EXPECTED = {"supersedes": Relation.SUPERSEDES, "lookalike": Relation.UNRELATED, "restates": Relation.RESTATES}


class Pair(NamedTuple):
    label: str
    old: str
    new: str


def pairs_in(name: str) -> list[Pair]:
    lines = (DATA / f"supersession-{name}.tsv").read_text().splitlines()
    return [Pair(*line.split("\t")) for line in lines if not line.startswith("#")]


def similarities(pairs: list[Pair], embedder: Embedder) -> list[float]:
    old, new = (embedder.documents([pair[side] for pair in pairs]) for side in (1, 2))
    return [float(a @ b) for a, b in zip(old, new, strict=True)]


def report(name: str, embedder: Embedder, *, list_mistakes: bool) -> None:
    pairs = pairs_in(name)
    cosines = similarities(pairs, embedder)
    found = [relate(pair.new, pair.old, cosine) for pair, cosine in zip(pairs, cosines, strict=True)]
    totals = Counter(pair.label for pair in pairs)
    with_vectors = Counter((pair.label, relation) for pair, relation in zip(pairs, found, strict=True))
    without = Counter((pair.label, relate(pair.new, pair.old, None)) for pair in pairs)
    print(f"\n{f'{name}, {len(pairs)} pairs':36}{'with vectors':>20}{'wording alone':>20}")
    for title, label, relation in FIGURES:
        counts = (each[label, relation] for each in (with_vectors, without))
        cells = (f"{count}/{totals[label]} {count / totals[label]:6.1%}" for count in counts)
        print(f"{title:36}" + "".join(f"{cell:>20}" for cell in cells))
    for pair, cosine, relation in zip(pairs, cosines, found, strict=True):
        if list_mistakes and relation is not EXPECTED[pair.label]:
            print(f"{pair.label} taken for {relation} ({cosine:.2f}): {pair.old} | {pair.new}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="also print the pairs that came out wrong")
    arguments = parser.parse_args()
    if (model := compiled_model(Settings())) is None:
        raise SystemExit("The model is not compiled yet. Run `afterword up` and `afterword drain` first.")
    embedder = Embedder.of_model(model, OnnxEncoder(model, 1))
    for name in SETS:
        report(name, embedder, list_mistakes=arguments.list)


if __name__ == "__main__":
    main()
