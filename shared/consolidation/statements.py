"""From what people and agents said to memories."""

import json
import math
import sqlite3
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import numpy as np

from ..embedding.encoders import Vectors
from ..learning.judge import Statement
from ..learning.judge.extraction import statements
from ..learning.wordings import MARK
from ..memory.forgetting.quotations import words_forgotten_in
from ..memory.reconciling import COMPARED_CHARS, reconcile
from ..model import identity
from ..model.events import ObservationType
from ..model.records import STATEMENT_TYPES, Origin, Record, State
from ..store import memories
from ..store.authors import scope_for
from ..store.database import scalar, transaction
from ..store.vectors import STORED_AS
from ..text.compress import files_named, title_of
from .context import Run
from .faults import try_alone

WEIGHED_AT_ONCE = 50

_WEIGHED = "UPDATE records SET unweighed = 0 WHERE seq = ? AND unweighed"


class StatementLearner:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._vectors: dict[int, dict[str, Vectors]] = {}  # each project's memories, by id

    def learn(self, project: int, session: Sequence[Record], new: set[str]) -> None:
        run = self._run
        turns = [record for record in _worth_judging(session) if record.id in new]
        spoken = [(turn.text, turn.type == ObservationType.REPLY) for turn in turns]
        judged = statements(run.judge, spoken, run.settings.judge_strictness)
        found = [(turn, statement) for turn, said in zip(turns, judged, strict=True) for statement in said]
        vectors = self._embed([statement.text for _, statement in found])
        for (turn, statement), vector in zip(found, vectors, strict=True):
            with transaction(run.db):
                scope = scope_for(run.db, project, turn.author, statement.verdict.kind, statement.text)
                is_forgotten = self._is_forgotten(project, turn, statement)
                if not is_forgotten and (record_id := self._add(scope, turn, statement)):
                    self._weigh(scope, record_id, vector, counted=statement.verdict.remember)
            run.progress()

    def weigh_saved(self) -> bool:
        """Looks by meaning at what was saved or edited explicitly. True if there was any."""
        db = self._run.db
        query = "SELECT id, seq, project, text FROM records WHERE unweighed ORDER BY seq LIMIT ?"
        rows = db.execute(query, (WEIGHED_AT_ONCE,)).fetchall()
        for row, vector in zip(rows, self._embed([row["text"] for row in rows]), strict=True):
            weigh = partial(self._weigh_once, row, vector)
            try_alone(self._run, f"memory {row['id']}", weigh, _WEIGHED, row["seq"])
        return bool(rows)

    def _weigh_once(self, row: sqlite3.Row, vector: Vectors | None) -> None:
        with transaction(self._run.db):
            if self._run.db.execute(_WEIGHED, (row["seq"],)).rowcount:
                self._weigh(row["project"], row["id"], vector)

    def _is_forgotten(self, project: int, turn: Record, statement: Statement) -> bool:
        """Tells whether it has a forgotten statement's words, unless a person has typed them anew since."""
        typed_at = turn.time.timestamp() if turn.type == ObservationType.PROMPT else -math.inf
        words = words_forgotten_in(self._run.db, project, turn.author)
        return MARK in statement.sentence + statement.text or bool(words.find(statement.text, typed_at))

    def _add(self, project: int, turn: Record, statement: Statement) -> str | None:
        db, verdict = self._run.db, statement.verdict
        record_id = identity.record_id("statement", turn.id, statement.sentence)
        key = identity.digest(record_id)
        # In any scope, since a store that gains authors moves its preferences.
        if scalar(db, "SELECT count(*) FROM identities WHERE key = ?", key):
            return None
        if not memories.still_stored(db, [turn]):
            return None
        memories.claim(db, key, project, record_id)
        by_agent = turn.type == ObservationType.REPLY
        memories.add_memory(
            db,
            record_id,
            f"stated by the {'agent' if by_agent else 'user'}, and judged {verdict.score:.2f}",
            [turn],
            project=project,
            type=verdict.kind,
            origin=Origin.AGENT if by_agent else Origin.STATED,
            state=State.CURRENT if verdict.remember else State.CANDIDATE,
            speaker=turn.speaker,
            title=title_of(statement.text),
            text=statement.text,
            files=files_named(statement.text, None),
        )
        return record_id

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
        """Those that are not embedded yet are still found by their words."""
        if project not in self._vectors and (embedder := self._run.embedder):
            rows = self._run.db.execute(
                """SELECT r.id, e.vector FROM records r JOIN pieces p USING (seq)
                JOIN embeddings e ON e.id = p.embedding
                WHERE r.kind = 'memory' AND r.project = ? AND r.type IN (SELECT value FROM json_each(?))
                AND +e.model = ?""",
                (project, json.dumps(STATEMENT_TYPES), embedder.identity),
            )
            self._vectors[project] = {
                each: np.frombuffer(v, STORED_AS).astype(np.float32) for each, v in rows
            }
        return self._vectors[project]


def _worth_judging(session: Sequence[Record]) -> list[Record]:
    """What people typed, and a reply that ends a turn of real work. A tool's output never becomes a rule."""
    chosen, worked = [], False
    for record, following in zip_longest(session, session[1:]):
        if record.type == ObservationType.PROMPT:
            chosen.append(record)
            worked = False
        elif record.type != ObservationType.REPLY:
            worked = True
        elif not following or following.type == ObservationType.PROMPT:
            # Outside an agent's session a reply is advice or chat, not a finding.
            chosen += [record] if worked or record.agent != "conversation" else []
    return chosen
