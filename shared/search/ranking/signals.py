"""Gathering a search's candidates from all sources, and measuring each by every signal.

To add a signal, give it a line in `signals` in `_measured`: an array with a value for each candidate, from 0
to about 1. It counts once weights.json has its weight, which `python -m benchmarks.fit_ranker --write` fits.
What does not depend on the query, and needs the record itself, belongs in adjustments.py instead.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...embedding.encoders import Vectors
from ...model.events import ObservationType
from ...text.periods import Period
from ..catalog import NONE, Catalog, positions_in, union
from ..sources import Sources
from ..vectors.segments import Ints
from .word_matches import WordMatches

GRAPH_SEEDS = 10
NEIGHBOURED = 30  # of each source's best, whose neighbouring turns become candidates too
LENGTH_CHARS = (16, 300)  # between these, a longer text is likelier to say something
_DAY = 86_400

Signals = dict[str, NDArray[np.floating]]


@dataclass(frozen=True)
class Candidates:
    rows: Ints
    signals: Signals  # for ordering: mostly shares of the best candidate's value
    evidence: Signals  # for relevance: absolute values, which mean the same in every search


def gather(sources: Sources, depth: int) -> Candidates:
    catalog = sources.catalog
    words = WordMatches(sources, depth)
    lists = [words.top(depth), sources.by_meaning(depth)[0]]
    if sources.period:
        lists.append(_in_period(sources, sources.period, depth // 2))
    leaders = np.concatenate([each[:NEIGHBOURED] for each in lists])
    rows = _admitted(sources, *lists, catalog.before[leaders], catalog.after[leaders])
    if not len(rows):
        return Candidates(rows, {}, {})
    meaning = _Meaning(sources, rows)

    seeds = rows[np.argsort(-(words.strength(rows) + meaning.share(rows)))[:GRAPH_SEEDS]]
    linked, link_scores = sources.by_links(seeds, depth)
    rows = _admitted(sources, rows, linked[:GRAPH_SEEDS])
    graph = np.zeros(len(rows), np.float32)
    _, at, among = np.intersect1d(rows, linked, assume_unique=True, return_indices=True)
    graph[at] = link_scores[among] / link_scores.max(initial=1e-9)
    return _measured(sources, rows, words, meaning, graph)


def _measured(
    sources: Sources, rows: Ints, words: WordMatches, meaning: "_Meaning", graph: Vectors
) -> Candidates:
    catalog = sources.catalog
    # A memory stands alone: it is its own surroundings, and whoever kept it thought it substantial.
    alone = catalog.session[rows] < 0
    before, after = (np.where(alone, rows, links[rows]) for links in (catalog.before, catalog.after))
    around = (rows, before, after, catalog.before[before], catalog.after[after])
    keywords, coverage = words.strength(rows), words.coverage(rows)
    share, share_before, cosine = meaning.share(rows), meaning.share(before), meaning.cosine(rows)
    own = (keywords + share) / 2
    # What is true of a record whatever the query can strengthen a match, but never stand in for one.
    match = own / max(own.max(), 1e-9)
    length = np.log(np.clip(catalog.chars[rows], *LENGTH_CHARS) / LENGTH_CHARS[0])
    is_edit = catalog.has(catalog.type[rows], ObservationType.FILE_EDIT)
    session = np.unique(catalog.session[rows], return_inverse=True)[1]

    def best_in_session(values: NDArray[np.floating]) -> Vectors:
        best = np.zeros(session.max() + 1, np.float32)
        np.maximum.at(best, session, values)
        return best.take(session)

    signals: Signals = {
        "keywords": keywords,
        "all_words": coverage**4 * keywords,
        # The less the words find, the more meaning counts.
        "meaning": share * (1 + 3 * (1 - coverage.max()) ** 2),
        "nearby_words": words.strength(*around),
        "nearby_meaning": (share_before + meaning.share(after)) / 2,
        "answers": (words.strength(before) + share_before) / 2 * (catalog.asks[before] & ~alone),
        "session_best": best_in_session(own),
        "session_meaning": best_in_session(cosine),
        "session_words": np.where(alone, keywords, words.of_sessions(catalog.session[rows])),
        "session_edits": best_in_session(own * (is_edit | alone)),
        "graph": best_in_session(match * graph),
        "speaker": _named_speaker(sources.query, catalog, rows),
        "period": _closeness(catalog.time[rows], sources.period),
        "opening": match * ((catalog.before[rows] == NONE) & catalog.is_turn[rows] | alone),
        "length": match * np.where(alone, 1, length / np.log(LENGTH_CHARS[1] / LENGTH_CHARS[0])),
    }
    nearby_coverage = words.coverage(*around)
    evidence = {
        "coverage": coverage,
        "nearby_coverage": nearby_coverage,
        "best_coverage": np.full(len(rows), nearby_coverage.max()),
        "no_unknown_word": np.full(len(rows), float(all(term.query for term in sources.terms))),
        "own_words": (catalog.has(catalog.type[rows], ObservationType.PROMPT) | alone).astype(np.float32),
        "speaker": signals["speaker"],
        "similarity": cosine,
        "nearby_similarity": np.maximum.reduce([cosine, meaning.cosine(before), meaning.cosine(after)]),
        "best_similarity": np.full(len(rows), cosine.max()),
    }
    return Candidates(rows, signals, evidence)


class _Meaning:
    """The query's similarity to some records and their neighbours; 0 for any other, or one with no vector."""

    def __init__(self, sources: Sources, rows: Ints) -> None:
        catalog = sources.catalog
        self._rows = union(rows, catalog.before[rows], catalog.after[rows])
        self._values = np.zeros((len(self._rows), 2), np.float32)
        self._values[1:] = np.fmax(sources.similarities(self._rows[1:]), 0)
        # When even the best is a poor match, it is not blown up into a good one.
        self._values[:, 0] /= max(self._values[:, 0].max(), 0.3)

    def share(self, rows: Ints) -> Vectors:
        return self._values[:, 0].take(positions_in(self._rows, rows))

    def cosine(self, rows: Ints) -> Vectors:
        return self._values[:, 1].take(positions_in(self._rows, rows))


def _admitted(sources: Sources, *lists: Ints) -> Ints:
    rows = union(*lists)
    return rows[sources.admits(rows)]


def _in_period(sources: Sources, period: Period, count: int) -> Ints:
    """Returns rows of the period, so that "what did we do yesterday?" has yesterday among its candidates."""
    catalog = sources.catalog
    within = catalog.during(period)
    nearest = sources.by_meaning(count, within)[0] if within.any() else np.empty(0, np.int64)
    return nearest if len(nearest) else np.flatnonzero(within & ~catalog.is_action)[::-1][:count]


def _closeness(times: NDArray[np.float64], period: Period | None) -> NDArray[np.float64]:
    """Returns 1 within the period, and less outside it: people misremember, and tell of things days later."""
    if not period:
        return np.zeros(len(times))
    start, end = period.start.timestamp(), period.end.timestamp()
    outside = np.maximum(0, np.maximum(start - times, times - end))
    return np.where(outside > 0, 0.7 * np.exp(-outside / max((end - start) / 4, 2 * _DAY)), 1)


def _named_speaker(query: str, catalog: Catalog, rows: Ints) -> Vectors:
    words = set(re.findall(r"\w+", query.casefold()))
    named = [name for name in catalog.speakers if words & set(re.findall(r"\w+", name.casefold())[:1])]
    return catalog.has(catalog.speaker[rows], *named).astype(np.float32)
