"""Measures how pairs of statements are related, with the model's vectors and without.

    python -m benchmarks.supersession [DATA/prompts] [--list]

With real prompts, it counts what each typed sentence would do if every labelled statement were a memory.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from afterword.config.settings import Settings
from afterword.shared.embedding.embedder import Embedder
from afterword.shared.embedding.encoders import OnnxEncoder, Vectors
from afterword.shared.embedding.model import compiled_model
from afterword.shared.learning import novelty
from afterword.shared.learning.judge.typed import typed_paragraphs
from afterword.shared.learning.novelty import Relation, relate
from afterword.shared.memory.reconciling import COMPARED_CHARS, RIVALS
from afterword.shared.memory.retracted import MOSTLY

from .prompts import projects_in

DATA = Path(__file__).parent / "data"
SETS = ("development", "held-out", "other-languages")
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

CHANGES = (Relation.SUPERSEDES, Relation.QUALIFIES)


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


def real_pairs(
    turns: list[dict], quotes: dict[str, list[str]], embedder: Embedder
) -> Iterator[tuple[Pair, bool]]:
    """Yields each pair that is weighed in one project, and whether the later text would end the earlier.

    A labelled statement, or any other sentence as if it had been kept, meets the earlier statements that are
    nearest by vector. A sentence that announces a change or takes something back meets them all.
    """
    earlier: dict[str, Vectors] = {}
    for turn in turns:
        typed = [each[:COMPARED_CHARS] for paragraph in typed_paragraphs(turn["text"]) for each in paragraph]
        labelled = quotes.get(turn["ref"], [])
        if not (texts := list(dict.fromkeys(labelled + typed))):
            continue
        vectors = dict(zip(texts, embedder.documents(texts), strict=True))
        for new, vector in vectors.items():
            nearest = sorted(
                ((float(vector @ earlier[old]), old) for old in earlier if old != new), reverse=True
            )
            for cosine, old in nearest[:RIVALS]:
                yield (
                    Pair("labelled" if new in labelled else "other", old, new),
                    relate(new, old, cosine) in CHANGES,
                )
            if new in typed and novelty.announces_change(new):
                yield from (
                    (Pair("announced", old, new), bool(novelty.change_to(new, old))) for old in earlier
                )
            if new in typed and (retraction := novelty.retraction_in(new)):
                # What "that" points at depends on the session, so any statement counts as meant.
                for old in earlier:
                    is_meant = not retraction.about or novelty.coverage(retraction.about, old) > MOSTLY
                    yield Pair("retracting", old, new), is_meant
        earlier |= {quote: vectors[quote] for quote in labelled}


def report_real(data_set: Path, embedder: Embedder, *, lists: bool) -> None:
    """Prints how many real pairs end in a replacement. Whether one is right takes reading it."""
    every = projects_in(data_set)
    held_out = every[2::3]
    for name, projects in (
        ("development", [each for each in every if each not in held_out]),
        ("held-out", held_out),
    ):
        found: dict[Pair, bool] = {}
        for project in projects:
            quotes = defaultdict(list)
            for label in project.labels:
                quotes[label.ref].append(label.quote)
            turns = [turn for session in project.sessions for turn in session if turn["role"] == "user"]
            found |= real_pairs(turns, quotes, embedder)
        title = f"real prompts, {len(projects)} {name} projects"
        print(f"\n{title:40}{'sentences':>10}{'pairs':>10}{'ended':>10}")
        for kind in ("labelled", "other", "announced", "retracting"):
            pairs = [pair for pair in found if pair.label == kind]
            sentences, ended = {pair.new for pair in pairs}, sum(found[pair] for pair in pairs)
            print(f"{kind:40}{len(sentences):10}{len(pairs):10}{ended:10}")
        for pair in filter(found.get, found) if lists else ():
            print(f"{pair.label}: {pair.old!r} | {pair.new!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_set", type=Path, nargs="?", help="real prompts, with their labels")
    parser.add_argument(
        "--list", action="store_true", help="also print the pairs that are wrong, or to be read"
    )
    arguments = parser.parse_args()
    if (model := compiled_model(Settings())) is None:
        raise SystemExit("The model is not compiled yet. Run `afterword up` and `afterword drain` first.")
    embedder = Embedder.of_model(model, OnnxEncoder(model, 1))
    for name in SETS:
        report(name, embedder, list_mistakes=arguments.list)
    if arguments.data_set:
        report_real(arguments.data_set, embedder, lists=arguments.list)


if __name__ == "__main__":
    main()
