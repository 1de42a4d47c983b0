"""What can be brought back from the past, a stretch's outcome or a commit, and the lines that tell it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..learning.odds import Features
from ..learning.stretches.outcomes import SKETCH_CHARS, sketch_of
from ..model.records import Kind
from ..store.database import Database
from ..store.memories import DAY
from ..store.reading.commits import Commit
from ..store.reading.stretches import Stretch, amendment_of, telling_turns_of
from ..store.reading.tracked import TrackedRecord, tracked_by_id
from ..text.items import Item, commit_item, item_of, outcome_item
from .context import AgentContext
from .outcomes import settlement_of
from .tasks import Task

FIRST_CHARS, LATER_CHARS = 1_050, 450  # of what is quoted from the best, and from each other
LEAST_CHARS = 150
_AROUND_CHARS = 260  # a line's label, and what was asked
_SKETCHED_TURNS = 4
_UNSEEN = 40  # the squared weight of one rare term


@dataclass
class Recollection:
    """A memory, an episode, a commit or a stretch, which then goes by its first turn.

    Most are only weighed, so nothing is read until it is needed. It lasts for one read transaction.
    """

    db: Database
    id: str
    stretch: Stretch | None = None
    commit: Commit | None = None
    turn: str = ""  # the id of the stretch's turn that was found

    @classmethod
    def of(cls, db: Database, record: TrackedRecord, commit: Commit | None = None) -> "Recollection":
        recollection = cls(db, record.id, commit=commit)
        recollection.record = record
        return recollection

    @cached_property
    def record(self) -> TrackedRecord:
        return tracked_by_id(self.db, [self.id])[self.id]

    @cached_property
    def amendment(self) -> "Recollection | None":
        later = self.stretch and amendment_of(self.db, self.stretch)
        return Recollection(self.db, later.id, later) if later else None

    @property
    def seconds(self) -> float:
        if self.commit:
            return self.commit.record.time.timestamp()
        return self.stretch.until if self.stretch else self.record.seconds

    def features(self, now: float) -> Features:
        """Returns what tells its worth, whatever the occasion."""
        return {
            "(gives a reason)": self.commit.reason if self.commit else 0,
            "(settled)": self.stretch.settled if self.stretch else float(not self.commit),
            "(is recent)": 1 / (1 + math.log1p(max(0, now - self.seconds) / DAY)),
        }

    @cached_property
    def sketch(self) -> str:
        """Returns about what would be quoted of it, for the gate to weigh."""
        if self.stretch:
            return sketch_of(telling_turns_of(self.db, self.stretch, most=_SKETCHED_TURNS))
        return (self.commit.record if self.commit else self.record).text[:SKETCH_CHARS]

    def item(self, context: AgentContext, chars: int, about: Collection[str] = (), said: str = "") -> Item:
        """Returns its line, with `chars` of quotations. They lean to `about`, and omit what is `said`."""
        if self.commit:
            return commit_item(self.record, context.now, context.forgotten.hidden(self.record.text), chars)
        if not self.stretch:
            return item_of(context.quotable(self.record), context.now)
        settlement = settlement_of(
            self.db, self.stretch, context.forgotten, chars=chars, about=about, turn=self.turn, said=said
        )
        return outcome_item(self.record, context.now, settlement)


def is_news(context: AgentContext, commit: Commit) -> bool:
    """Tells whether a commit says something that holds, and was not made in this very context."""
    is_own = commit.session and commit.session == context.session and not context.subagent
    is_held = is_own and commit.record.time.timestamp() >= context.began
    return bool(commit.reason and not commit.reverted_by and not is_held)


def told(
    context: AgentContext, chosen: Sequence[Recollection], about: Collection[str], room: int
) -> list[Item]:
    """Returns the lines that fit, the best one at length. What was amended comes only after its amendment."""
    items: dict[str, Item] = {}

    def add(each: Recollection, said: str = "") -> None:
        left = room - sum(len(item.line) + 1 for item in items.values())
        is_first = all(item.record.kind is Kind.MEMORY for item in items.values())
        chars = min(FIRST_CHARS if is_first else LATER_CHARS, left - (_AROUND_CHARS if each.stretch else 80))
        if each.record.id in items or (chars < LEAST_CHARS and (each.stretch or each.commit)):
            return
        item = each.item(context, chars, about, said)
        if (excess := len(item.line) + 1 - left) > 0:  # quoting has made it longer
            item = each.item(context, max(LEAST_CHARS, chars - 2 * excess), about, said)
        if item.words and len(item.line) < left:
            items[each.record.id] = item

    for each in chosen:
        if not (later := each.amendment):
            add(each)
        elif not context.objection(later.record):
            add(later)
            if amendment := items.get(later.record.id):
                add(each, amendment.words)
    return list(items.values())


def similarities(context: AgentContext, among: Sequence[Recollection], task: Task) -> dict[str, float]:
    """Returns, by id, how near a task each of these is as a whole, if it has a vector."""
    from ..store import vectors  # it needs numpy, which the dedup pool must not load

    db = context.db
    if not among or task.direction is None or task.model != vectors.current_model(db):
        return {}
    found = vectors.outcome_vectors(db, (each.id for each in among if each.stretch))
    found |= vectors.vectors_by_id(db, (each.id for each in among if not each.stretch))
    return task.similarities(found)


def share_held(held: set[str], terms: Mapping[str, float]) -> float:
    """Returns how much of these terms' weight is held. A few weak terms never make a large share."""
    whole = _UNSEEN + sum(weight**2 for weight in terms.values())
    return math.sqrt(sum(terms[each] ** 2 for each in held & terms.keys()) / whole)
