"""How a turn that a search has found relates to the outcome of its stretch."""

from ..model.records import Hit
from .analysis import index_terms, query_words
from .items import QUOTED_FROM_CHARS, settlement_words


def words_beyond_settlement(hit: Hit, query: str) -> list[str]:
    """Returns the query's words that the turn has and its stretch's outcome lacks."""
    told = settlement_words(hit.settlement) if hit.settlement else ""
    beyond = set(index_terms(hit.text[:QUOTED_FROM_CHARS])) - set(index_terms(told))
    return [word for term, word in query_words(query).items() if term in beyond]
