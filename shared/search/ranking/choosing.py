"""Choosing, from a ranking of rows, the hits that the caller gets."""

import time
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ....config.settings import Settings
from ...learning.fixes import signatures
from ...model.records import Hit, Kind, Record
from ...model.signatures import Symptoms, is_exact
from ...protocol.search import Search
from ...store.fixes import fixes_for
from ...store.ratings import tallies
from ...store.reading.tracked import tracked_by_seq
from ...store.records import get_record
from ..query_model import QueryModel
from ..sources import Sources
from .adjustments import adjustments
from .modes import Ranking
from .ranker import pool, total
from .variety import crowding, varied

POOL = 2  # records read for each hit wanted
FIXES_SHOWN = 3
SIGNATURE_LEAD = 1.0  # how far a fix for the error in the query is ahead of the next hit
RERANKED, RERANK_WEIGHT = 20, 0.25


@dataclass(frozen=True)
class Contender:
    """A record that has been read, with the named shares of its score."""

    record: Record
    shares: dict[str, float]
    relevance: float | None

    @property
    def score(self) -> float:
        return sum(self.shares.values())

    def moved(self, **shares: float) -> "Contender":
        return replace(self, shares=self.shares | shares)

    def as_hit(self, **scores: Any) -> Hit:
        return Hit(**{each.name: getattr(self.record, each.name) for each in fields(Record)}, **scores)


def choose(
    request: Search, sources: Sources, ranking: Ranking, settings: Settings, model: QueryModel
) -> list[Hit]:
    chosen = _contenders(request, sources, ranking, settings)
    if not request.query.strip():
        return [each.as_hit() for each in chosen[: request.limit]]
    if request.mode == "hybrid":
        if settings.rerank_model:
            chosen = _reranked(chosen, sources.query, model)
        chosen = sorted(_with_fixes(request, sources, chosen), key=lambda each: -each.score)
        if request.by == "record":
            chosen = _memories_for_sources(chosen)
            picks = varied([each.record for each in chosen], [each.score for each in chosen], request.limit)
            chosen = [chosen[at].moved(variety=-penalty) for at, penalty in picks]
    return [
        each.as_hit(
            score=each.score,
            relevance=each.relevance,
            explanation={n: round(s, 6) for n, s in each.shares.items() if s} if request.explain else None,
        )
        for each in chosen[: request.limit]
    ]


def _contenders(request: Search, sources: Sources, ranking: Ranking, settings: Settings) -> list[Contender]:
    if not len(ranking.rows):
        return []
    catalog, relevance = sources.catalog, ranking.relevance
    own = total(ranking.shares)
    at = np.arange(len(own)) if relevance is None else np.flatnonzero(relevance >= request.min_relevance)
    scores, chances = own[at], np.zeros(len(at)) if relevance is None else relevance[at]
    if request.by == "session" and len(at):
        sessions = catalog.session[ranking.rows[at]]
        best, pooled = pool(scores, sessions)
        chances = chances[pool(chances, sessions)[0]]  # a session is as relevant as its most relevant record
        at, scores = at[best], scores[best] if relevance is None else pooled
    wanted = request.limit * (1 if relevance is None else POOL) + 2  # some may have expired
    crowded = 0 if relevance is None else crowding(scores, catalog.session[ranking.rows[at]])
    order = np.lexsort((-ranking.rows[at], crowded - scores))[:wanted]
    at, seqs = at[order], catalog.seq[ranking.rows[at[order]]].tolist()
    shares = {name: values[at].tolist() for name, values in ranking.shares.items()}
    shares["rest_of_session"] = (scores[order] - own[at]).tolist()
    records = {record.seq: record for record in tracked_by_seq(sources.db, seqs)}
    rated = tallies(sources.db, (record.id for record in records.values()))
    contenders = []
    for n, (seq, chance) in enumerate(zip(seqs, chances[order].round(4).tolist(), strict=True)):
        if not (record := records[seq]).has_expired(time.time()):  # the next consolidation archives it
            moves = {} if relevance is None else adjustments(record, rated[record.id], settings)
            each = {name: values[n] for name, values in shares.items()} | moves
            contenders.append(Contender(record, each, None if relevance is None else chance))
    return contenders


def _reranked(contenders: list[Contender], query: str, model: QueryModel) -> list[Contender]:
    """Adds the cross-encoder's score. Alone it does worse, since it does not see a record's surroundings."""
    read = [each.record for each in contenders[:RERANKED]]
    texts = [(f"{record.speaker}: " if record.speaker else "") + record.text[:1_000] for record in read]
    if not read or not (logits := model.rescore(query, texts)):
        return contenders
    gains = [RERANK_WEIGHT * (logit - min(logits)) for logit in logits]
    moved = [each.moved(cross_encoder=gain) for each, gain in zip(contenders, gains, strict=False)]
    return moved + contenders[RERANKED:]


def _with_fixes(request: Search, sources: Sources, contenders: list[Contender]) -> list[Contender]:
    """Puts first the fixes for an error that the query quotes, or for its kind, also archived ones."""
    if not (marks := signatures(sources.query)):
        return contenders
    catalog = sources.catalog
    found = fixes_for(sources.db, Symptoms(marks), catalog.projects)[:FIXES_SHOWN]
    signals = {each.id: "error_signature" if is_exact(each.signature) else "error_kind" for each in found}
    fixes = [get_record(sources.db, each.id) for each in found]
    if request.filters:
        admitted = {each.record.id for each in contenders}
        fixes = [fix for fix in fixes if fix.id in admitted]
    for fix in reversed(fixes):
        same = "session" if request.by == "session" else "id"
        contenders = [each for each in contenders if getattr(each.record, same) != getattr(fix, same)]
        lead = max((each.score for each in contenders), default=0) + SIGNATURE_LEAD
        contenders.append(Contender(fix, {signals[fix.id]: lead}, 1.0))
    return contenders


def _memories_for_sources(ranked: list[Contender]) -> list[Contender]:
    """Gives a memory the place of the record that it was learned from, unless it has gone stale."""
    by_id = {each.record.id: each for each in ranked}
    for memory in [each for each in ranked if each.record.kind is Kind.MEMORY and not each.record.stale]:
        sources = [by_id[each] for each in memory.record.sources if each in by_id]
        if own := [
            each
            for each in sources
            if (each.record.session, each.record.ref) == (memory.record.session, memory.record.ref)
        ]:
            del by_id[own[0].record.id]
            by_id[memory.record.id] = memory.moved(its_source=max(0, own[0].score - memory.score))
    return sorted(by_id.values(), key=lambda each: -each.score)
