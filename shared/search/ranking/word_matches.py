"""Which of a query's terms each record and each session holds, and how strongly."""

import numpy as np

from ...embedding.encoders import Vectors
from ..catalog import positions_in, union
from ..sources import Sources
from ..vectors.segments import Ints

POSTINGS_PER_TERM = 600  # of a commoner term only the best, which bounds a search's time
ACTION_DISCOUNT = 0.6  # code and logs hold many words by chance
_K1, _B = 1.2, 0.75  # BM25's usual constants


class WordMatches:
    def __init__(self, sources: Sources, depth: int) -> None:
        self._catalog = sources.catalog
        self._terms = [term for term in sources.terms if term.query]
        count = max(POSTINGS_PER_TERM, depth)
        postings = [sources.by_keywords(min(count, term.matching + depth), [term]) for term in self._terms]
        self._seen = np.array([min(1, count / term.matching) for term in self._terms], np.float32)
        # Records that hold several common terms may be among the best of none.
        whole = [sources.by_keywords(depth)] if len(postings) > 1 and min(self._seen) < 1 else []

        # Row 0 stands for every record that holds no term.
        self._rows = union(*(rows for rows, _ in postings + whole))
        self._scores = np.zeros((len(self._rows), len(postings)), np.float32)
        for column, (rows, scores) in enumerate(postings):
            self._scores[np.searchsorted(self._rows, rows), column] = scores
        self._weights = np.array([term.weight * term.trust for term in self._terms], np.float32)
        for rows, totals in whole:
            self._fill_in(np.searchsorted(self._rows, rows), totals)
        self._scores[1:][self._catalog.is_action[self._rows[1:]]] *= ACTION_DISCOUNT
        self._totals = self._scores.sum(axis=1)
        self._best = max(float(self._totals.max()), 1e-9)
        self._asked = max(sum(term.weight for term in sources.terms), 1e-9)

    def top(self, count: int) -> Ints:
        """Returns the best rows by BM25, and of equals the newest."""
        least = np.sort(self._totals)[-count:][0]
        best = np.flatnonzero(self._totals[1:] >= least) + 1
        return self._rows.take(best[np.argsort(self._totals[best], kind="stable")[::-1][:count]])

    def strength(self, *neighbourhood: Ints) -> Vectors:
        """Returns BM25 as a share of the best. Of several rows, each term counts where it is strongest."""
        return np.asarray(self._strongest(neighbourhood).sum(axis=1) / self._best, np.float32)

    def coverage(self, *neighbourhood: Ints) -> Vectors:
        """Returns the share of the query's weight that is present."""
        return np.asarray((self._strongest(neighbourhood) > 0) @ self._weights / self._asked, np.float32)

    def of_sessions(self, sessions: Ints) -> Vectors:
        """Returns the BM25 of each session's whole dialogue, as a share of the best session's."""
        catalog = self._catalog
        spoken = np.flatnonzero(catalog.is_turn[self._rows[1:]]) + 1
        if not len(spoken):
            return np.zeros(len(sessions), np.float32)
        found, group = np.unique(catalog.session[self._rows[spoken]], return_inverse=True)
        counts = np.stack(
            [np.bincount(group, held, len(found)) for held in (self._scores[spoken] > 0).T], axis=1
        )
        total = np.count_nonzero(catalog.turns)
        matching = np.minimum(np.count_nonzero(counts, axis=0) / self._seen, total)
        weights = np.log(1 + (total - matching + 0.5) / (matching + 0.5))
        norm = _K1 * (1 - _B + _B * catalog.turns[found] * total / catalog.turns.sum())
        scores = (counts / (counts + norm[:, None])) @ weights
        at = np.minimum(np.searchsorted(found, sessions), len(found) - 1)
        return np.where(found[at] == sessions, scores[at] / max(scores.max(), 1e-9), 0).astype(np.float32)

    def _fill_in(self, positions: Ints, totals: Vectors) -> None:
        """Gives what a record's total has beyond its known terms to the terms that were cut short."""
        unseen = (self._scores[positions] == 0) * (self._seen < 1) * self._weights
        missing = totals - self._scores[positions].sum(axis=1)
        missing[missing < 0.01] = 0
        self._scores[positions] += unseen * (missing / np.maximum(unseen.sum(axis=1), 1e-9))[:, None]

    def _strongest(self, neighbourhood: tuple[Ints, ...]) -> Vectors:
        strongest: Vectors = self._scores[positions_in(self._rows, np.stack(neighbourhood))].max(axis=0)
        return strongest
