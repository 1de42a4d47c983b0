"""Dividing sessions into stretches, and linking each to the earlier stretch that it takes up again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..embedding.chunks import chunks_of
from ..embedding.encoders import Vectors
from ..learning.odds import weighed
from ..learning.stretches.dividing import Subject, divide, steps_of
from ..learning.stretches.exchanges import exchanges_in
from ..learning.stretches.topics import Topic, likeness, telling_turns, topic_of
from ..learning.stretches.weighing import files_of, read_turns, stances_in
from ..learning.stretches.weights import shipped_weights
from ..model.records import Record
from ..model.stretches import Part
from ..store.database import transaction
from ..store.reading.stretches import Stretch, stretches_between, telling_turn_ids
from ..store.records import count_stored, get_record, observations_of
from ..store.stretches import NewStretch, link_amendments, replace_stretches
from ..store.vectors import vectors_by_id
from .context import Consolidation

COMPARED = 500  # of a project's latest stretches
CLOSELY_COMPARED = 4  # those of them that are nearest in meaning, or else the latest
AMENDS_FROM = 0.5  # the chance that two stretches are on one subject
_COUNTED = 3  # the weightiest sentences, which tell how settled a stretch is


@dataclass(frozen=True)
class _Known:
    """A stretch that later ones may take up again."""

    id: str
    until: float
    topic: Topic


class Divider:
    """It lasts for one run."""

    def __init__(self, run: Consolidation) -> None:
        self._run, self._weights = run, shipped_weights()
        fits = run.embedder and run.embedder.identity.partition("@")[0] == self._weights.model
        self._embedder = run.embedder if fits else None
        self._vectors: dict[str, Vectors] = {}

    def divide(self, project: int, session: int) -> None:
        db, weights = self._run.db, self._weights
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

    def _embed(self, turns: Sequence[Record]) -> None:
        """Gets the vectors of turns from the store, or from the model if they are not there yet."""
        if not self._embedder:
            return
        self._vectors |= vectors_by_id(self._run.db, (turn.id for turn in turns))
        if lacking := {t.id: chunks[0] for t in turns if t.id not in self._vectors and (chunks := chunks_of(t))}:
            self._vectors |= zip(lacking, self._embedder.documents(list(lacking.values())), strict=True)

    def _read(self, subject: Subject) -> NewStretch:
        weights, steps = self._weights, subject.steps
        turns = [
            (turn.record.id, turn.part, turn.passages(weights.belonging))
            for turn in read_turns(steps, stances_in(steps, weights.refusing, weights.accepting))
        ]
        self._run.progress()
        held = sorted(each.weight for _, part, passages in turns if part is not Part.REFUSED for each in passages)
        return NewStretch(
            opener=steps[0].exchange.opener.id,
            until=steps[-1].exchange.ended,
            settled=round(1 - math.prod(1 - weight for weight in held[-_COUNTED:]), 3),
            turns=turns,
            files=files_of(steps),
        )
