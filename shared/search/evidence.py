"""The memories and episodes nearest to a text, each with the evidence that it bears on it."""

import sqlite3
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..analysis import index_terms, query_words
from ..records import Kind
from ..store.database import Database
from ..store.records import rows_by_seq
from .catalog import NONE, union
from .indexes import Indexes
from .keyword_reader import MAX_TERMS, idf
from .query_model import QueryModel
from .sources import BACKGROUND_WEIGHT

NEAREST = 12  # of memories and of episodes, by meaning; and of both by words
# A word is common if more records than both of these hold it.
COMMON_SHARE, COMMON_RECORDS = 0.02, 20
_READ_CHARS = 2_000


@dataclass(frozen=True)
class Evidence:
    row: sqlite3.Row
    words: list[str]  # of the text, that the record has too and that are not common in the store
    coverage: float  # their share of the weight of all the text's words that are not common
    similarity: float | None  # None without a vector


def gather_evidence(
    db: Database, indexes: Indexes, model: QueryModel, projects: list[int], text: str
) -> list[Evidence]:
    """`text` is scrubbed."""
    indexes.refresh()
    scope, keywords = indexes.scope(projects), indexes.keywords
    catalog, words = scope.catalog, query_words(text)
    kinds = [catalog.has(catalog.kind, kind) & catalog.alive for kind in (Kind.MEMORY, Kind.EPISODE)]
    if not words or not any(each.any() for each in kinds):
        return []
    counts = {term: keywords.frequency(term, projects) for term in words} if keywords else {}
    common = max(COMMON_RECORDS, COMMON_SHARE * catalog.size)
    weights = {term: idf(max(count, 1), catalog.size) for term, count in counts.items() if count <= common}
    rarest = sorted((term for term in weights if counts[term]), key=counts.__getitem__)[:MAX_TERMS]
    found = [keywords.best_distilled(rarest, projects, NEAREST)] if keywords else []

    query = model.embed(text, indexes.model) if scope.vectors.segments else None
    if query:
        found += [scope.vectors.nearest(query.vector, NEAREST, catalog.among(each))[0] for each in kinds]
    seqs = union(*found)[1:]
    seqs = seqs[catalog.rows_of(seqs) != NONE]
    cosines = np.full(len(seqs), np.nan)
    if query and len(seqs):
        centre = scope.vectors.centre(query.background, BACKGROUND_WEIGHT)
        cosines = scope.vectors.similarities(query.vector, centre[None], seqs)[:, 0]
    similarity = dict(zip(seqs.tolist(), cosines.tolist(), strict=True))

    evidence = []
    for row in rows_by_seq(db, similarity):
        shared = [term for term in weights if term in _terms(row["text"][:_READ_CHARS])]
        coverage = sum(weights[term] for term in shared) / max(sum(weights.values()), 1e-9)
        cosine = None if np.isnan(similarity[row["seq"]]) else similarity[row["seq"]]
        evidence.append(Evidence(row, [words[term] for term in shared], coverage, cosine))
    return evidence


@lru_cache(maxsize=500)
def _terms(text: str) -> frozenset[str]:
    return frozenset(index_terms(text))
