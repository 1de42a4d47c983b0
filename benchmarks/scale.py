"""Search time and vector recall at 10,000 and 100,000 records in one project.

    python -m benchmarks.scale DATA/longmemeval [--indexes]

Each record is one passage of the set's real turns, so its vector is in the cache of benchmarks.retrieval.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import faiss
import numpy as np

from afterword.client import Client
from afterword.config.settings import Settings
from afterword.producers.reading.unpacking import open_bytes
from afterword.shared.embedding.chunks import split_evenly
from afterword.shared.embedding.encoders import OnnxEncoder
from afterword.shared.embedding.model import compiled_model
from afterword.shared.store.database import open_database

from .harness import DEFAULT_WORK, corpus, load, percentiles, questions, running

SIZES = (10_000, 100_000)
PROJECT = "scale"
ROUNDS = 3
FACTORIES = ("Flat", "SQ8", "RaBitQfs", "PQ96x4fs", "PQ192x4fs", "HNSW32,SQ8")


def passages(data_set: Path) -> Iterator[dict]:
    for path in corpus(data_set).values():
        with open_bytes(path) as file:
            for turn in map(json.loads, file):
                for number, passage in enumerate(split_evenly(turn["text"])):
                    yield turn | {"text": passage, "ref": f"{turn.get('ref')}.{number}"}


def prepared(data_set: Path, size: int, work: Path) -> Path:
    root, file = work / f"scale-{size}", work / f"scale-{size}.jsonl"
    if not (root / "loaded").exists():
        work.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(json.dumps(turn) + "\n" for turn in islice(passages(data_set), size)))
        load(root, [(PROJECT, file)], work)
        file.unlink()
    return root


def timed(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def stored_vectors(database: Path) -> tuple[np.ndarray, np.ndarray]:
    with closing(open_database(database)) as db:
        rows = db.execute(
            """SELECT r.id, vector FROM pieces JOIN embeddings e ON e.id = embedding
            JOIN records r USING (seq)"""
        ).fetchall()
    vectors = np.frombuffer(b"".join(row[1] for row in rows), "<f2").reshape(len(rows), -1)
    return np.array([row[0] for row in rows]), vectors.astype(np.float32)


def vector_recall(memory: Client, queries: list[str], encoded: np.ndarray, database: Path) -> float:
    """A hit counts if its exact score is among the ten best; the same text may be stored more than once."""
    ids, vectors = stored_vectors(database)
    shares = []
    for query, vector in zip(queries, encoded, strict=True):
        exact = vectors @ vector
        ranked = np.argsort(-exact)[:1_000]
        leaders = ranked[np.sort(np.unique(ids[ranked], return_index=True)[1])]  # each record's best piece
        best = set(ids[exact >= exact[leaders[9]]])
        shares.append(sum(hit.id in best for hit in memory.search(query, 10, mode="vector")) / 10)
    return float(np.mean(shares))


def compare_indexes(encoded: np.ndarray, database: Path) -> None:
    """How many of the exact best ten each FAISS index has among its best hundred, on one thread."""
    faiss.omp_set_num_threads(1)
    _, vectors = stored_vectors(database)
    exact = np.argsort(-encoded @ vectors.T, axis=1)[:, :10]
    for factory in FACTORIES:
        index = faiss.index_factory(vectors.shape[1], factory, faiss.METRIC_INNER_PRODUCT)
        built = timed(lambda index=index: (index.train(vectors[::25]), index.add(vectors)))
        found = [index.search(query[None], 100)[1][0] for query in encoded]
        median, _ = percentiles([timed(lambda q=q, index=index: index.search(q[None], 100)) for q in encoded])
        recall = np.mean([np.isin(best, rows).mean() for best, rows in zip(exact, found, strict=True)])
        print(
            f"{factory:<12} built in {built:5.1f} s  search {median:5.2f} ms  recall {recall:.3f}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", type=lambda path: Path(path).resolve())
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    parser.add_argument("--indexes", action="store_true", help="also compare FAISS index types")
    options = parser.parse_args()
    roots = [prepared(options.set, size, options.work) for size in SIZES]
    queries = [question.query for question in questions(options.set)]
    encoder = OnnxEncoder(compiled_model(Settings()), 1)
    encoded = np.concatenate([encoder.encode([query]) for query in queries])

    # Interleaved, so that the machine's moods touch every figure alike.
    with running(roots[0]), Client(PROJECT) as small, running(roots[1]) as home, Client(PROJECT) as large:
        calls = (lambda query: encoder.encode([query]), small.search, large.search)
        first = [timed(lambda call=call: call("the first search loads the project")) for call in calls]
        seconds = [[], [], []]
        for _ in range(ROUNDS):
            for call, taken in zip(calls, seconds, strict=True):
                taken += [timed(lambda call=call, query=query: call(query)) for query in queries]
        (embedding, _), *searches = map(percentiles, seconds)
        print(f"embedding a query on one thread: median {embedding:.1f} ms")
        for size, (median, p95), cold in zip(SIZES, searches, first[1:], strict=True):
            print(
                f"{size:>7,} records: median {median:.1f} ms ({median / embedding:.1f} x), "
                f"p95 {p95:.1f} ms ({p95 / embedding:.1f} x), first search {cold:.1f} s"
            )
        print(f"median at {SIZES[1]:,} against {SIZES[0]:,}: {searches[1][0] / searches[0][0]:.2f} x")
        print(
            f"vector recall@10 at {SIZES[1]:,}: {vector_recall(large, queries, encoded, home.database):.3f}"
        )
    if options.indexes:
        compare_indexes(encoded, home.database)


if __name__ == "__main__":
    main()
