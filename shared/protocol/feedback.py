"""Requests that say what was served and whether it helped, or that pause capture and injection."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from ..model.errors import InvalidInput
from ..model.injections import Injection
from ..model.usefulness import Rating
from .fields import Count, Id, Name, NameOrId, Text, Time, identifiers
from .messages import Done, Message, Write

MAX_RATINGS = 200
EVIDENCE_CHARS = 500
_SHAPE = "`ratings` is a list of 1 to 200 mappings, each with `id`, `rating` and `evidence`."


class GivenRating(Message):
    id: NameOrId
    rating: Rating
    evidence: Text = ""


class Rate(Write[Done]):
    """Says whether records helped. One unknown id refuses them all."""

    ratings: list[GivenRating]


class NoteServed(Write[Done]):
    """Records what was put into the context of the caller's session."""

    injections: list[Annotated[Injection, identifiers(lambda fields: Injection(**fields))]]

    is_idempotent = True


class NoteTold(Write[Done]):
    """Records that the caller was told of these projects' changes, up to an entry of the audit trail."""

    projects: list[Count]
    entry: Count

    is_idempotent = True


class NoteRecalled(Write[Done]):
    """Records that a search found these memories relevant, which keeps them from fading."""

    ids: list[Id]
    time: Time

    is_idempotent = True


class PauseInForce(Message):
    project: str | None  # None for every project
    what: str
    until: float | None


class Pause(Write[list[PauseInForce]]):
    """Switches off capture or channels in the caller's project or, if it has none, in all."""

    what: list[Name]
    since: Time
    until: Time | None = None

    is_idempotent = True


class Resume(Write[list[PauseInForce]]):
    """Ends the pauses of the caller's project or, if it has none, every pause."""

    what: list[Name]
    at: Time

    is_idempotent = True


def checked_ratings(ratings: Iterable[Mapping[str, Any]]) -> list[GivenRating]:
    """Returns a user's ratings, tidied. One fault refuses them all."""
    given = list(ratings) if isinstance(ratings, Iterable) else []
    if not 0 < len(given) <= MAX_RATINGS or not all(isinstance(each, Mapping) for each in given):
        raise InvalidInput(_SHAPE)
    checked: dict[str, GivenRating] = {}
    for position, each in enumerate(given, 1):
        record_id, rating = (str(each.get(key) or "").strip().lower() for key in ("id", "rating"))
        evidence = " ".join(str(each.get("evidence") or "").split())
        if fault := _fault(record_id in checked, record_id, rating, evidence):
            raise InvalidInput(f"Nothing was rated, because rating {position} {fault}.")
        checked[record_id] = GivenRating(id=record_id, rating=Rating(rating), evidence=evidence)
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
