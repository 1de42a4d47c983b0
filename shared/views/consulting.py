"""An agent's search, which returns only what would be news to its context."""

from dataclasses import replace

from ..model.events import ObservationType
from ..model.limits import RESULTS
from ..model.memory_types import FIX
from ..model.records import Hit, Kind
from ..protocol.search import Consult, Consulted
from ..text.analysis import query_words
from .context import ReadContext
from .held import held_by_caller
from .searching import note_found

# A hit below this relevance is seldom the answer, so it only fills a result up to so many hits.
RELEVANT_FROM, FILLED_TO = 0.02, 3
READ_PER_HIT = 3  # since fragments are dropped
FRAGMENT_WORDS = 3  # a turn with fewer words of substance is found only by those words

_TURNS = (ObservationType.PROMPT, ObservationType.REPLY)


def consult(context: ReadContext, request: Consult) -> Consulted:
    limit, held = request.search.limit, held_by_caller(context)
    search = replace(request.search, limit=min(RESULTS, READ_PER_HIT * limit))
    hits = context.engine.search(search, context.scopes)
    left_out = sum(hit.id in held and _is_strong(hit) for hit in hits[:limit])
    if any(hit.id in held for hit in hits):
        # Relevance is measured against the best hit, which may have been the prompt that led to this search.
        rest = replace(search, filters=replace(search.filters, without=list(held)))
        exact = [hit for hit in hits if hit.type == FIX and hit.relevance == 1 and hit.id not in held]
        hits = exact + [
            hit for hit in context.engine.search(rest, context.scopes) if hit.id not in _ids(exact)
        ]
    asked = set(query_words(search.query)) if search.query.strip() else None
    hits = [hit for hit in hits if not _is_fragment(hit, asked)]
    strong = [hit for hit in hits if _is_strong(hit)][:limit]
    weak = [hit for hit in hits if not _is_strong(hit)][: max(0, min(limit, FILLED_TO) - len(strong))]
    note_found(context, strong)
    return Consulted(strong=strong, weak=weak, held=left_out)


def _ids(hits: list[Hit]) -> set[str]:
    return {hit.id for hit in hits}


def _is_strong(hit: Hit) -> bool:
    return hit.relevance is None or hit.relevance >= RELEVANT_FROM


def _is_fragment(hit: Hit, asked: set[str] | None) -> bool:
    """Tells whether a hit is a turn such as "hi" or "commit this", or a session that had no other.

    `asked` are the words of the query, or None for a listing.
    """
    if hit.kind is Kind.EPISODE:
        return (
            not hit.files and not query_words(hit.title) and not query_words(hit.text).keys() & (asked or ())
        )
    if hit.type not in _TURNS:
        return False
    words = set(query_words(hit.text[:1_000]))
    return not words or (asked is not None and len(words) < FRAGMENT_WORDS and not words & asked)
