"""An agent's search, which returns only what would be news to its context."""

import time
from dataclasses import replace

from ..model.events import ObservationType
from ..model.limits import RESULTS
from ..model.memory_types import FIX
from ..model.records import Hit, Kind
from ..protocol.search import Consult, Consulted, Search
from ..serving.conflicts import cautions_about
from ..text.analysis import query_words
from ..text.settlements import words_beyond_settlement
from .backgrounds import Annotator
from .context import ReadContext
from .held import held_by_caller
from .searching import note_found

# A hit below this relevance is seldom the answer, so it only fills a result up to so many hits.
RELEVANT_FROM, FILLED_TO = 0.02, 3
READ_PER_HIT = 3  # since fragments are dropped, and a stretch's turns become one hit
OUTCOMES_IN_FULL = 3
FRAGMENT_WORDS = 3  # a turn with fewer words of substance is found only by those words

_TURNS = (ObservationType.PROMPT, ObservationType.REPLY)


def consult(context: ReadContext, request: Consult) -> Consulted:
    query, limit, held = request.search.query, request.search.limit, held_by_caller(context)
    search = replace(request.search, limit=min(RESULTS, READ_PER_HIT * limit))
    hits = context.engine.search(search, context.scopes)
    left_out = {hit.id for hit in hits[:limit] if hit.id in held and _is_strong(hit)}
    if any(hit.id in held for hit in hits):
        hits = _search_again(context, search, hits, held)
    news: dict[str, Hit] = {}  # by the stretch that each stands for, or else by its own id
    for hit in Annotator(context, query, OUTCOMES_IN_FULL).hits(hits):
        subject = hit.settlement.id if hit.settlement else hit.id
        if hit.amendment and hit.amendment.id in held:
            hit = replace(hit, amendment=None)
        if subject not in held:
            if hit.settlement or not _is_fragment(hit, query):
                news.setdefault(subject, hit)
        elif not hit.standing and words_beyond_settlement(hit, query):
            news.setdefault(subject, replace(hit, settlement=None))
        elif _is_strong(hit):
            left_out.add(subject)
    strong = [hit for hit in news.values() if _is_strong(hit)][:limit]
    weak = [hit for hit in news.values() if not _is_strong(hit)]
    note_found(context, strong)
    weak = weak[: max(0, min(limit, FILLED_TO) - len(strong))]
    cautions = cautions_about(context.db, context.scopes, strong + weak, time.time())
    return Consulted(strong=strong, weak=weak, held=len(left_out), cautions=cautions)


def _search_again(context: ReadContext, search: Search, hits: list[Hit], held: set[str]) -> list[Hit]:
    """Searches without what is held, which may have crowded out the rest or made it seem irrelevant."""
    # The fix for the very error in the query may be archived, and then no filter would let it pass.
    exact = {hit.id: hit for hit in hits if hit.type == FIX and hit.relevance == 1 and hit.id not in held}
    rest = replace(search, filters=replace(search.filters, without=list(held)))
    return [
        *exact.values(),
        *(hit for hit in context.engine.search(rest, context.scopes) if hit.id not in exact),
    ]


def _is_strong(hit: Hit) -> bool:
    return hit.relevance is None or hit.relevance >= RELEVANT_FROM


def _is_fragment(hit: Hit, query: str) -> bool:
    """Tells whether a hit is a turn such as "hi" or "commit this", or a session that had no other."""
    asked = query_words(query).keys()
    if hit.kind is Kind.EPISODE:
        return not (hit.files or query_words(hit.title) or asked & query_words(hit.text).keys())
    if hit.type not in _TURNS:
        return False
    words = query_words(hit.text[:1_000]).keys()
    return not words or (bool(query.strip()) and len(words) < FRAGMENT_WORDS and not words & asked)
