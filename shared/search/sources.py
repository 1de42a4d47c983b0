"""One search's view of its three sources: keywords, vectors and the graph. Any may be missing."""

from dataclasses import dataclass

import numpy as np

from ..embedding.encoders import Vectors
from ..model.events import Outcome
from ..store.database import Database
from ..text.periods import Period
from . import graph
from .catalog import NONE, Catalog, Mask
from .keywords.reader import KeywordReader, Scored, Term
from .query_model import QueryVector
from .vectors.reader import VectorReader
from .vectors.segments import Ints

Found = tuple[Ints, Vectors]  # rows of the catalog and their scores, best first

_NOTHING: Found = (np.empty(0, np.int64), np.empty(0, np.float32))
BACKGROUND_WEIGHT = 50  # in vectors; a project with fewer has no mean of its own to speak of


@dataclass(frozen=True, kw_only=True)
class Sources:
    query: str
    period: Period | None
    db: Database
    catalog: Catalog
    allowed: Mask | None  # None when nothing is filtered
    originals_only: bool  # when sessions are ranked, what was derived from one must not count twice
    keywords: KeywordReader | None
    terms: list[Term]
    vectors: VectorReader
    query_vector: QueryVector | None

    def by_keywords(self, count: int, terms: list[Term] | None = None) -> Found:
        if not self.keywords:
            return _NOTHING
        return self._admitted(self.keywords.best(terms or self.terms, self._widened(count)), count)

    def by_meaning(self, count: int, within: Mask | None = None) -> Found:
        if not self.query_vector:
            return _NOTHING
        if within is None or self.allowed is None:
            within = self.allowed if within is None else within
        else:
            within = within & self.allowed
        allow = None if within is None else self.catalog.among(within)
        return self._admitted(self.vectors.nearest(self.query_vector.vector, count, allow), count)

    def by_entities(self, count: int) -> Found:
        if not self.keywords:
            return _NOTHING
        projects, size = self.catalog.projects, self.catalog.size
        return self._admitted(
            graph.named_in(self.query, self.keywords, projects, size, self._widened(count)), count
        )

    def by_links(self, seeds: Ints, count: int) -> Found:
        if not self.keywords:
            return _NOTHING
        catalog = self.catalog
        failures = catalog.seq[seeds[catalog.has(catalog.outcome[seeds], Outcome.FAILURE)]].tolist()
        found = graph.linked_to(
            catalog.seq[seeds].tolist(), failures, self.keywords, self.db, catalog.projects, count
        )
        return self._admitted(found, count)

    def similarities(self, rows: Ints) -> Vectors:
        """Returns two cosines for each row, seen from these projects' mean and from any text's, or NaN."""
        if not self.query_vector:
            return np.full((len(rows), 2), np.nan, np.float32)
        background = self.query_vector.background
        centres = np.stack([self.vectors.centre(background, BACKGROUND_WEIGHT), background])
        return self.vectors.similarities(self.query_vector.vector, centres, self.catalog.seq[rows])

    def admits(self, rows: Ints) -> Mask:
        present: Mask = rows != NONE
        if self.originals_only and self.catalog.size:
            present &= ~self.catalog.is_derived[rows]
        return present if self.allowed is None or not len(self.allowed) else present & self.allowed[rows]

    def _widened(self, count: int) -> int:
        """Returns how many to ask of the keyword index, which knows no filters, so that `count` remain."""
        if self.allowed is None:
            return count
        return count * len(self.allowed) // max(1, int(np.count_nonzero(self.allowed)))

    def _admitted(self, found: Scored, count: int) -> Found:
        rows = self.catalog.rows_of(found[0])
        kept = np.flatnonzero(self.admits(rows))[:count]
        return rows[kept], found[1][kept]
