"""BM25 search. Queries are built from terms, so no text is ever read as query syntax."""

import math
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur, Query

from ..embedding.encoders import Vectors
from .keyword_schema import SEQ, TERMS, open_index, scoped
from .segments import Ints

MAX_TERMS = 32  # of a long query, the rarest


def idf(matching: int, total: int) -> float:
    """Robertson and Zaragoza's weight, in the form that Lucene and tantivy use."""
    return math.log(1 + (max(total, matching) - matching + 0.5) / (matching + 0.5))


class KeywordReader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index = open_index(folder)
        self._schema = self._index.schema
        self._searcher = self._index.searcher()

    def refresh(self) -> None:
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, terms: list[str], projects: list[int], records: int, count: int) -> tuple[Ints, Vectors]:
        """The best records and their scores, weighted as if these projects' `records` were all there is."""
        weighted = []
        for term in terms:
            found = {p: n for p in projects if (n := self._searcher.doc_freq(TERMS, scoped(p, term)))}
            if found:
                weighted.append((idf(sum(found.values()), records), term, found))
        clauses = [
            (Occur.Should, self._term(scoped(project, term), weight / idf(matching, self._searcher.num_docs)))
            for weight, term, found in sorted(weighted, key=lambda each: -each[0])[:MAX_TERMS]
            for project, matching in found.items()
        ]
        hits = self._searcher.search(Query.boolean_query(clauses), count, count=False).hits if clauses else []
        seqs = self._searcher.fast_field_values(SEQ, [address for _, address in hits])
        return np.array(seqs, np.int64), np.array([score for score, _ in hits], np.float32)

    def _term(self, term: str, boost: float) -> tantivy.Query:
        return Query.boost_query(Query.term_query(self._schema, TERMS, term, index_option="freq"), boost)
