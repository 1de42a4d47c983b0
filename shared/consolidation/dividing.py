"""Dividing sessions into stretches, and linking each to the earlier stretch that it takes up again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from ..embedding.chunks import chunks_of
from ..embedding.embedder import Embedder
from ..embedding.encoders import Vectors
from ..learning.odds import Features, weighed
from ..learning.stretches.dividing import Subject, divide, steps_of
from ..learning.stretches.exchanges import exchanges_in
from ..learning.stretches.outcomes import announces_change, gist_of
from ..learning.stretches.topics import likeness, telling_turns, topic_in
from ..learning.stretches.weighing import files_of, how_settled, weighed_turns
from ..learning.stretches.weights import shipped_weights
from ..model.records import Record
from ..store.database import Database, transaction
from ..store.reading.stretches import Stretch, latest_stretches, stretches_of_session, telling_turns_of
from ..store.records import count_stored, observations_of
from ..store.stretches import NewStretch, link_amendments, replace_stretches
from ..store.vectors import STORED_AS, current_model, outcome_vectors, vectors_by_id

COMPARED = 2_000  # of a project's latest stretches, with each new one
# So many of them are read: the nearest in meaning or, without vectors, the latest.
NEAREST, LATEST = 4, 20
LINKED_FROM = 0.2  # how settled a stretch must be, to amend another or to be amended
AMENDS_FROM = 0.4  # a chance. To give what no longer holds is worse than to add what came next.
# The least chance by their topics alone. It is enough for a stretch that says that it changes something.
ALIKE_FROM = 0.2
SAME_SESSION = "(same session)"


class Divider:
    """Divides sessions, with the vectors of the model if there is one."""

    def __init__(self, db: Database, embedder: Embedder | None, progress: Callable[[], object]) -> None:
        self._db, self._embedder, self._progress, self._weights = db, embedder, progress, shipped_weights()
        # Cosines mean something else in each model.
        self._knows_model = bool(embedder and embedder.identity.partition("@")[0] == self._weights.model)

    def divide(self, session: int) -> None:
        """Divides a session anew, and links its stretches with those on the same subject."""
        db, weights = self._db, self._weights
        with transaction(db, write=False):
            by_seq = observations_of(db, session)
        exchanges = exchanges_in(list(by_seq.values()))
        vectors = self._vectors_of([turn for exchange in exchanges for turn in telling_turns(exchange)])
        going_on = weights.going_on if self._knows_model else weights.going_on_by_words
        stretches = [
            self._read(subject)
            for subject in divide(steps_of(exchanges, vectors), going_on, weights.refusing)
        ]
        with transaction(db):
            if count_stored(db, by_seq) < len(by_seq):
                return  # something was forgotten meanwhile, and the session stays due
            if self._embedder and self._embedder.identity != current_model(db):
                stretches = [replace(each, vector=None) for each in stretches]
            replace_stretches(db, session, stretches)
        amending = weights.amending if self._knows_model else weights.amending_by_words
        with transaction(db, write=False):
            links = [
                (earlier.id, later.id)
                for earlier, later, features in sorted(self.pairs(session), key=lambda each: -each[0].until)
                if weighed(amending, features | {SAME_SESSION: False}) >= ALIKE_FROM
                and (weighed(amending, features) >= AMENDS_FROM or announces_change(self._gist(later)))
            ]
        with transaction(db):
            link_amendments(db, links)

    def pairs(self, session: int) -> Iterator[tuple[Stretch, Stretch, Features]]:
        """Yields a session's stretches, each with a like one: the earlier, the later and their likeness."""
        db = self._db
        own = [each for each in stretches_of_session(db, session) if each.settled >= LINKED_FROM]
        known = latest_stretches(db, session, LINKED_FROM, COMPARED) if own else []
        vectors = outcome_vectors(db, (each.id for each in (*known, *own)))

        topic = cache(lambda stretch: topic_in(self._gist(stretch), vectors.get(stretch.id)))
        for stretch in own:
            others = [each for each in known if each != stretch]
            if (vector := vectors.get(stretch.id)) is not None:
                cosines = {each: float(vectors[each.id] @ vector) for each in others if each.id in vectors}
                others = sorted(cosines, key=cosines.__getitem__, reverse=True)[:NEAREST]
            for other in others[:LATEST]:
                earlier, later = sorted((stretch, other), key=lambda each: each.until)
                features = likeness(topic(earlier), topic(later), "stretches")
                features[SAME_SESSION] = earlier.session == later.session
                yield earlier, later, features

    def _gist(self, stretch: Stretch) -> str:
        return gist_of(telling_turns_of(self._db, stretch))

    def _vectors_of(self, turns: Sequence[Record]) -> dict[str, Vectors]:
        """Returns the vectors of turns from the store, or from the model if they are not there yet."""
        if not (self._embedder and self._knows_model):
            return {}
        found = vectors_by_id(self._db, (turn.id for turn in turns))
        if lacking := {
            each.id: chunks[0] for each in turns if each.id not in found and (chunks := chunks_of(each))
        }:
            found |= zip(lacking, self._embedder.documents(list(lacking.values())), strict=True)
        return found

    def _read(self, subject: Subject) -> NewStretch:
        steps = subject.steps
        turns = weighed_turns(steps, self._weights)
        vector = self._embedder.documents([gist_of(turns)])[0] if self._embedder else None
        self._progress()
        return NewStretch(
            opener=turns[0].id,
            until=steps[-1].exchange.ended,
            settled=how_settled(turns),
            turns=turns,
            files=files_of(steps),
            vector=None if vector is None else vector.astype(STORED_AS).tobytes(),
        )
