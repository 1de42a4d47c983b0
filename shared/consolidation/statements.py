"""From what people and agents said to memories."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import numpy as np

from ..embedding.encoders import Vectors
from ..learning.judge import Statement
from ..learning.judge.extraction import statements
from ..memory.forgetting.quotations import words_forgotten_in
from ..memory.reconciling import COMPARED_CHARS, reconcile
from ..memory.stating import add_statement
from ..model.events import AUTOMATED, ObservationType
from ..model.records import Record
from ..store.columns import StoredRecord
from ..store.database import transaction
from ..store.memories import mark_weighed, unweighed_memories
from ..store.records import get_stored
from ..store.vectors import statement_vectors
from ..text.excerpt import FORGOTTEN_MARK
from .context import Consolidation
from .faults import try_alone

WEIGHED_AT_ONCE = 50


class StatementLearner:
    """Judges what was said, and weighs each new memory against the others. It lasts for one run."""

    def __init__(self, run: Consolidation) -> None:
        self._run = run
        self._vectors: dict[int, dict[str, Vectors]] = {}  # each project's memories, by id

    def learn(self, project: int, session: Sequence[Record], new: set[str]) -> None:
        """Makes memories of the statements in the session's `new` records."""
        run = self._run
        turns = [record for record in _worth_judging(session) if record.id in new]
        spoken = [(turn.text, turn.type == ObservationType.REPLY) for turn in turns]
        judged = statements(run.judge, spoken, run.settings.judge_strictness)
        found = [(turn, statement) for turn, said in zip(turns, judged, strict=True) for statement in said]
        vectors = self._embed([statement.text for _, statement in found])
        for (turn, statement), vector in zip(found, vectors, strict=True):
            with transaction(run.db):
                if self._is_forgotten(project, turn, statement):
                    continue
                speaker = "agent" if turn.type == ObservationType.REPLY else "user"
                cause = f"stated by the {speaker}, and judged {statement.verdict.score:.2f}"
                if record_id := add_statement(run.db, project, turn, statement, cause):
                    scope = get_stored(run.db, record_id).project
                    self._weigh(scope, record_id, vector, counted=statement.verdict.remember)
            run.progress()

    def weigh_saved(self) -> bool:
        """Compares by meaning some memories that were saved or edited. Tells whether there were any."""
        db = self._run.db
        memories = unweighed_memories(db, WEIGHED_AT_ONCE)
        for memory, vector in zip(memories, self._embed([each.text for each in memories]), strict=True):
            weigh = partial(self._weigh_once, memory, vector)
            try_alone(self._run, f"memory {memory.id}", weigh, partial(mark_weighed, db, memory.seq))
        return bool(memories)

    def _weigh_once(self, memory: StoredRecord, vector: Vectors | None) -> None:
        with transaction(self._run.db):
            if mark_weighed(self._run.db, memory.seq):
                self._weigh(memory.project, memory.id, vector)

    def _is_forgotten(self, project: int, turn: Record, statement: Statement) -> bool:
        """Tells whether it has a forgotten statement's words, unless a person has typed them anew since."""
        typed_at = turn.time.timestamp() if turn.type == ObservationType.PROMPT else -math.inf
        words = words_forgotten_in(self._run.db, project, turn.author)
        return FORGOTTEN_MARK in statement.sentence + statement.text or bool(
            words.find(statement.text, typed_at)
        )

    def _weigh(
        self, project: int, record_id: str, vector: Vectors | None, *, counted: bool | None = None
    ) -> None:
        run, similarities = self._run, {}
        if vector is not None:
            known = self._known(project)
            known[record_id] = vector
            similarities = dict(zip(known, (np.stack(list(known.values())) @ vector).tolist(), strict=True))
        done = reconcile(run.db, record_id, similarities, run.settings.restatement_similarity, run.now)
        if counted is not None and not done["reinforced"]:
            done["memories" if counted else "candidates"] += 1
        run.done.update(done)

    def _embed(self, texts: list[str]) -> Sequence[Vectors | None]:
        if not texts or not self._run.embedder:
            return [None] * len(texts)
        return list(self._run.embedder.documents([text[:COMPARED_CHARS] for text in texts]))

    def _known(self, project: int) -> dict[str, Vectors]:
        """Returns the vectors of a scope's statements. One without a vector is still found by its words."""
        if project not in self._vectors and (embedder := self._run.embedder):
            self._vectors[project] = statement_vectors(self._run.db, project, embedder.identity)
        return self._vectors[project]


def _worth_judging(session: Sequence[Record]) -> list[Record]:
    """Returns what people typed, and each reply that ends a turn of real work, but never a tool's output."""
    chosen, worked = [], False
    for record, following in zip_longest(session, session[1:]):
        if _opens_turn(record):
            chosen += [record] if record.type == ObservationType.PROMPT else []
            worked = False
        elif record.type != ObservationType.REPLY:
            worked = True
        elif not following or _opens_turn(following):
            # Outside an agent's session a reply is advice or chat, not a finding.
            chosen += [record] if worked or record.agent != "conversation" else []
    return chosen


def _opens_turn(record: Record) -> bool:
    return record.type == ObservationType.PROMPT or AUTOMATED in record.metadata
