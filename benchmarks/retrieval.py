"""Recall and latency of each search mode, through the real stack and the public client.

    python -m benchmarks.retrieval DATA/coding DATA/locomo DATA/longmemeval

Each folder holds corpus/ and queries.jsonl. Imported stores and vectors are kept in the work folder.
"""

import argparse
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from afterword.client import Client
from afterword.shared.protocol.search import MODES

from .harness import DEFAULT_WORK, Question, afterword, corpus, load, percentiles, questions, running

DEPTH = {"session": 5, "record": 10}
KEPT_GOLD = 0.9  # the relevance floor is set to keep this share of the gold hits
UNRELATED = 200  # questions taken from each other set


def unrelated_questions(own: Sequence[Question], other: Path) -> list[Question]:
    """Another set's questions, asked of this set's projects in turn."""
    foreign = questions(other)
    projects = sorted({question.project for question in own})
    return [
        Question(projects[number % len(projects)], question.query, frozenset(), own[0].by, question.asked_at)
        for number, question in enumerate(foreign[:: -(-len(foreign) // UNRELATED)])
    ]


def metrics(asked: Sequence[Question], rankings: Sequence[Sequence[str | None]]) -> dict[str, float]:
    depth = DEPTH[asked[0].by]
    shares = np.array(
        [len(q.gold & set(found[:depth])) / len(q.gold) for q, found in zip(asked, rankings, strict=True)]
    )
    if asked[0].by == "record":
        return {f"R@{depth}": shares.mean()}
    return {f"any@{depth}": (shares > 0).mean(), f"all@{depth}": (shares == 1).mean()}


def ask(question: Question, **options: object) -> tuple[list[tuple[str, float]], float]:
    """Each hit's session or ref with its relevance, and the seconds that the search took."""
    with Client(question.project) as memory:
        memory.search("warm", mode="keyword")  # connects, and loads the project
        began = time.perf_counter()
        hits = memory.search(
            question.query, DEPTH[question.by], by=question.by, as_of=question.asked_at, **options
        )
        seconds = time.perf_counter() - began
    return [(hit.session if question.by == "session" else hit.ref, hit.relevance) for hit in hits], seconds


def measure(asked: Sequence[Question], mode: str) -> str:
    answers, seconds = zip(*(ask(question, mode=mode) for question in asked), strict=True)
    rankings = [[name for name, _ in hits] for hits in answers]
    scores = "  ".join(f"{name} {value:.3f}" for name, value in metrics(asked, rankings).items())
    return "{}  median {:.1f} ms  p95 {:.1f} ms".format(scores, *percentiles(seconds))


def measure_floor(asked: Sequence[Question], others: Sequence[Path]) -> str:
    gold = [relevance for question in asked for name, relevance in ask(question)[0] if name in question.gold]
    floor = float(np.quantile(gold, 1 - KEPT_GOLD))
    silent = {
        other.name: np.mean(
            [not ask(each, min_relevance=floor)[0] for each in unrelated_questions(asked, other)]
        )
        for other in others
    }
    return f"at {floor:.2f}, nothing for " + ", ".join(
        f"{share:.1%} of {name}" for name, share in silent.items()
    )


def prepared(data_set: Path, work: Path) -> Path:
    """The home that holds this set."""
    load(work / data_set.name, list(corpus(data_set).items()), work)
    return work / data_set.name


def consolidated(root: Path) -> Path:
    copy = root.with_name(f"{root.name}-consolidated")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(root, copy)
    with running(copy):
        afterword("consolidate")
        afterword("drain")
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--modes", nargs="*", choices=MODES, default=MODES)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    parser.add_argument(
        "--fresh", action="store_true", help="import again; vectors still come from the cache"
    )
    parser.add_argument(
        "--consolidated", action="store_true", help="ask a copy of each store that has been consolidated"
    )
    options = parser.parse_args()
    for data_set in options.sets:
        if options.fresh:
            shutil.rmtree(options.work / data_set.name, ignore_errors=True)
        asked = questions(data_set)
        root = prepared(data_set, options.work)
        with running(consolidated(root) if options.consolidated else root):
            for mode in options.modes:
                print(
                    f"{data_set.name:<12} {len(asked):>4} queries  {mode:<8} {measure(asked, mode)}",
                    flush=True,
                )
            if "hybrid" in options.modes and (others := [each for each in options.sets if each != data_set]):
                print(f"{data_set.name:<12} {'':>12}  floor    {measure_floor(asked, others)}", flush=True)


if __name__ == "__main__":
    main()
