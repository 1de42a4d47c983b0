"""Dividing sessions into stretches, and linking each to the earlier stretch that it takes up again."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..embedding.chunks import chunks_of
from ..embedding.embedder import Embedder
from ..embedding.encoders import Vectors
from ..learning.odds import Features, weighed
from ..learning.stretches.dividing import Subject, divide, steps_of
from ..learning.stretches.exchanges import exchanges_in
from ..learning.stretches.topics import Topic, likeness, telling_turns, topic_of
from ..learning.stretches.weighing import files_of, reactions_in, read_turns
from ..learning.stretches.weights import shipped_weights
from ..model.records import Record
from ..model.stretches import Part
from ..store.database import Database, transaction
from ..store.reading.stretches import Stretch, latest_stretches, stretches_of_session, telling_turn_ids
from ..store.reading.tracked import find_tracked
from ..store.records import count_stored, observations_of
from ..store.stretches import NewStretch, link_amendments, replace_stretches
from ..store.vectors import vectors_by_id

COMPARED = 500  # of a project's latest stretches, with each new one
# So many of them are read: the nearest in meaning or, without vectors, the latest.
NEAREST, LATEST = 4, 20
TOPIC_TURNS = 4  # that stand for a stored stretch
LINKED_FROM = 0.15  # how settled a stretch must be, to amend another or to be amended
AMENDS_FROM = 0.5  # a chance


class Divider:
    """It lasts for one run."""

    def __init__(self, db: Database, embedder: Embedder | None, progress: Callable[[], object]) -> None:
        self._db, self._progress, self._weights = db, progress, shipped_weights()
        fits = embedder and embedder.identity.partition("@")[0] == self._weights.model
        self._embedder = embedder if fits else None
        self._vectors: dict[str, Vectors] = {}  # of turns
        self._topics: dict[Stretch, Topic] = {}
        self._gists: dict[Stretch, Vectors | None] = {}

    def divide(self, session: int) -> None:
        """Divides a session anew, and links its stretches with those on the same subject."""
        db, weights = self._db, self._weights
        with transaction(db, write=False):
            by_seq = observations_of(db, session)
        exchanges = exchanges_in(list(by_seq.values()))
        self._embed([turn for exchange in exchanges for turn in telling_turns(exchange)])
        going_on = weights.going_on if self._embedder else weights.going_on_by_words
        subjects = divide(steps_of(exchanges, self._vectors), going_on)
        stretches = [self._read(subject) for subject in subjects]
        with transaction(db):
            if count_stored(db, by_seq) == len(by_seq):  # or else the session is due again
                replace_stretches(db, session, stretches)
        amending = weights.amending if self._embedder else weights.amending_by_words
        links = [
            (earlier.id, later.id)
            for earlier, later, features in sorted(self.pairs(session), key=lambda each: -each[0].until)
            if weighed(amending, features) >= AMENDS_FROM
        ]
        with transaction(db):
            link_amendments(db, links)

    def pairs(self, session: int) -> Iterator[tuple[Stretch, Stretch, Features]]:
        """Yields a session's stretches, each with a like one: the earlier, the later and their likeness."""
        db = self._db
        known = latest_stretches(db, session, LINKED_FROM, COMPARED)
        for stretch in (each for each in stretches_of_session(db, session) if each.settled >= LINKED_FROM):
            for other in self._nearest(stretch, [each for each in known if each != stretch]):
                earlier, later = sorted((stretch, other), key=lambda each: each.until)
                features = likeness(self._topic(earlier), self._topic(later), "stretches")
                yield earlier, later, features | {"(same session)": earlier.session == later.session}

    def _nearest(self, stretch: Stretch, others: list[Stretch]) -> list[Stretch]:
        if (own := self._topic(stretch).vector) is None:
            return others[:LATEST]
        gists = {each: gist for each in others if (gist := self._gist(each)) is not None}
        return sorted(gists, key=lambda each: -float(gists[each] @ own))[:NEAREST]

    def _gist(self, stretch: Stretch) -> Vectors | None:
        """Returns a stretch's direction, from the vectors that are at hand. It reads no text."""
        if stretch not in self._gists:
            ids = telling_turn_ids(self._db, stretch, TOPIC_TURNS)
            known = vectors_by_id(self._db, ids) | {i: self._vectors[i] for i in ids if i in self._vectors}
            total = np.sum(list(known.values()), axis=0)
            self._gists[stretch] = total / (np.linalg.norm(total) + 1e-9) if known else None
        return self._gists[stretch]

    def _topic(self, stretch: Stretch) -> Topic:
        if stretch not in self._topics:
            db = self._db
            turns = list(
                filter(None, (find_tracked(db, i) for i in telling_turn_ids(db, stretch, TOPIC_TURNS)))
            )
            self._embed(turns)
            self._topics[stretch] = topic_of(turns, self._vectors)
        return self._topics[stretch]

    def _embed(self, turns: Sequence[Record]) -> None:
        """Gets the vectors of turns from the store, or from the model if they are not there yet."""
        if not self._embedder:
            return
        self._vectors |= vectors_by_id(self._db, (turn.id for turn in turns))
        if lacking := {
            t.id: chunks[0] for t in turns if t.id not in self._vectors and (chunks := chunks_of(t))
        }:
            self._vectors |= zip(lacking, self._embedder.documents(list(lacking.values())), strict=True)

    def _read(self, subject: Subject) -> NewStretch:
        weights, steps = self._weights, subject.steps
        turns = [
            (turn.record.id, turn.part, turn.passages(weights.belonging))
            for turn in read_turns(steps, reactions_in(steps, weights.refusing, weights.accepting))
        ]
        self._progress()
        held = (each.weight for _, part, passages in turns if part is not Part.REFUSED for each in passages)
        return NewStretch(
            opener=steps[0].exchange.opener.id,
            until=steps[-1].exchange.ended,
            settled=max(held, default=0),
            turns=turns,
            files=files_of(steps),
        )
