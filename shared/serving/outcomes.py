"""A stretch's outcome, as a prompt, a file, a search and a recap all give it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime

from ..learning.stretches.outcomes import asked_in, quotations_from
from ..memory.forgetting.forgotten_words import ForgottenWords
from ..model.stretches import Settlement
from ..store.database import Database
from ..store.reading.stretches import Stretch, amendment_of, telling_turns_of

OUTCOME_CHARS = 800  # of its quotations
SETTLED_FROM = 0.35  # a stretch that is less settled than this was an errand or a chat


def settlement_of(
    db: Database,
    stretch: Stretch,
    forgotten: ForgottenWords,
    *,
    chars: int = OUTCOME_CHARS,
    about: Collection[str] = (),
    turn: str = "",
    said: str = "",
) -> Settlement:
    """Returns how a stretch ended. It leans to `about` and to `turn`, and omits what is `said`."""
    turns = telling_turns_of(db, stretch, turn)
    quotations = quotations_from(turns, chars, about, said)
    later = amendment_of(db, stretch)
    return Settlement(
        id=stretch.id,
        time=datetime.fromtimestamp(stretch.until, UTC),
        asked=forgotten.hidden(asked_in(turns[0], quotations, about)),
        quotations=[replace(each, text=forgotten.hidden(each.text)) for each in quotations],
        amended_by=later.id if later else None,
    )
