"""A batch of ratings as a caller gives it. Light to import."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..model.errors import InvalidInput
from ..model.usefulness import Rating

MAX_RATINGS = 200
EVIDENCE_CHARS = 500
_SHAPE = "`ratings` is a list of 1 to 200 mappings, each with `id`, `rating` and `evidence`."


def checked_ratings(ratings: Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    """One fault refuses them all."""
    given = list(ratings) if isinstance(ratings, Iterable) else []
    if not 0 < len(given) <= MAX_RATINGS or not all(isinstance(each, Mapping) for each in given):
        raise InvalidInput(_SHAPE)
    checked: dict[str, dict[str, str]] = {}
    for position, each in enumerate(given, 1):
        record_id, rating = (str(each.get(key) or "").strip().lower() for key in ("id", "rating"))
        evidence = " ".join(str(each.get("evidence") or "").split())
        if fault := _fault(record_id in checked, record_id, rating, evidence):
            raise InvalidInput(f"Nothing was rated, because rating {position} {fault}.")
        checked[record_id] = {"id": record_id, "rating": rating, "evidence": evidence}
    return list(checked.values())


def _fault(repeated: bool, record_id: str, rating: str, evidence: str) -> str | None:
    if not record_id or not record_id.isprintable():
        return "has no id"
    if repeated:
        return "repeats an id"
    if rating not in tuple(Rating):
        return f"is not one of: {', '.join(Rating)}"
    if not evidence and rating != Rating.IGNORED:
        return f"is `{rating}` with no line of evidence"
    return f"has over {EVIDENCE_CHARS} characters of evidence" if len(evidence) > EVIDENCE_CHARS else None
