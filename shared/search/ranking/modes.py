"""The search modes. Each scores some rows of the catalog, as a sum of named shares."""

from dataclasses import dataclass

import numpy as np

from ....config.settings import Settings
from ...protocol.search import Search
from ..sources import Sources
from ..vectors.segments import Ints
from .ranker import Ranker, Scores, total
from .signals import Candidates, Signals, gather


@dataclass(frozen=True)
class Ranking:
    rows: Ints
    shares: Signals
    relevance: Scores | None = None  # only the ranker knows it


def rank(request: Search, sources: Sources, depth: int, ranker: Ranker, settings: Settings) -> Ranking:
    """Scores about `depth` rows from each source, in the request's mode. With no query, time is the score."""
    if not request.query.strip():
        rows = np.flatnonzero(sources.catalog.alive if sources.allowed is None else sources.allowed)
        return Ranking(rows, {"time": sources.catalog.time[rows]})
    match request.mode:
        case "keyword":
            rows, scores = sources.by_keywords(depth)
            return Ranking(rows, {"keywords": scores})
        case "vector":
            rows, scores = sources.by_meaning(depth)
            return Ranking(rows, {"meaning": scores})
        case "rrf":
            return _reciprocal_rank_fusion(sources, depth, settings)
    return _hybrid(gather(sources, depth), ranker)


def _hybrid(candidates: Candidates, ranker: Ranker) -> Ranking:
    if not len(candidates.rows):
        return Ranking(candidates.rows, {})
    shares = ranker.shares(candidates)
    with_model = bool(candidates.evidence["best_similarity"][0])
    relevance = ranker.relevance_of(candidates, total(shares), with_model=with_model)
    return Ranking(candidates.rows, shares, relevance)


def _reciprocal_rank_fusion(sources: Sources, depth: int, settings: Settings) -> Ranking:
    """Fuses three lists as Cormack, Clarke and Büttcher (2009) do, with a weight for each."""
    lists = {
        "keywords": (settings.rrf_keyword_weight, sources.by_keywords(depth)[0]),
        "meaning": (settings.rrf_vector_weight, sources.by_meaning(depth)[0]),
        "graph": (settings.rrf_graph_weight, sources.by_entities(depth)[0]),
    }
    rows = np.unique(np.concatenate([found for _, found in lists.values()]))
    shares: Signals = {name: np.zeros(len(rows)) for name in lists}
    for name, (weight, found) in lists.items():
        shares[name][np.searchsorted(rows, found)] = weight / (settings.rrf_k + 1 + np.arange(len(found)))
    return Ranking(rows, shares)
