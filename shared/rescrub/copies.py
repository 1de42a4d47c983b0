"""Keeping the secrets of older rules out of what is exported, and out of old exports that are imported."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields

from ..protocol.entries import Entry, RecordEntry, SessionEntry, SessionName
from ..scrub import Scrubber
from ..store.backups.files import copy_in_memory
from ..store.database import Database, transaction
from ..store.rescrub import RecordTexts
from .known import KnownSecrets
from .passes import rescrub_copy
from .progress import Rules, needs_rescrub
from .reach import session_place
from .sweeper import Sweeper


@contextmanager
def rescrubbed(db: Database, patterns: Sequence[str]) -> Iterator[Database]:
    """Yields the store itself or, while it still needs its rescrub, a copy in memory that has had it."""
    if not needs_rescrub(db, rules := Rules.current(patterns)):
        yield db
        return
    with closing(copy_in_memory(db)) as copy:
        with transaction(copy):
            rescrub_copy(copy, Scrubber(patterns), rules)
        yield copy


def rescrubbed_entries(
    first_reading: Iterable[Entry], second_reading: Iterable[Entry], scrubber: Scrubber
) -> Iterator[Entry]:
    """Yields an export's entries without secrets. It reads twice, as a quotation may precede its source."""
    known = KnownSecrets()
    by_rules, by_known = Sweeper(scrubber, known), Sweeper(None, known)
    changing = {
        entry.id
        for entry in first_reading
        if isinstance(entry, RecordEntry) and _swept_record(entry, by_rules) != entry
    }
    for entry in second_reading:
        if isinstance(entry, RecordEntry):
            yield _swept_record(entry, by_rules if entry.id in changing else by_known)
        elif isinstance(entry, SessionEntry):
            session = SessionName(project=entry.project, agent=entry.agent, name=entry.name)
            habits = []
            for habit in entry.habits:
                value, detail = by_known.habit(habit.value, habit.detail, session)
                habits.append(habit.model_copy(update={"value": value, "detail": detail}))
            yield entry.model_copy(update={"habits": habits})
        else:
            yield entry


def _swept_record(entry: RecordEntry, sweeper: Sweeper) -> RecordEntry:
    sources = [each.source for each in entry.sources]
    texts = RecordTexts(**{each.name: getattr(entry, each.name) for each in fields(RecordTexts)})
    changes = vars(sweeper.record(texts, sources)).copy()
    own = [entry.id, *sources, session_place(entry.session)]
    changes["versions"] = [
        each.model_copy(update={"text": sweeper.text(each.text, own, was_said=True)})
        for each in entry.versions
    ]
    changes["ratings"] = [
        each
        if each.inferred
        else each.model_copy(update={"evidence": sweeper.text(each.evidence, own, was_said=True)})
        for each in entry.ratings
    ]
    changes["signatures"] = [each for each in entry.signatures if sweeper.text(each, own) == each]
    if entry.anchors:
        changes["anchors"] = [each for each in entry.anchors if sweeper.text(each.anchor, own) == each.anchor]
    return entry.model_copy(update=changes)
