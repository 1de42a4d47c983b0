"""The fingerprints of forgotten statements, by which their words are known wherever they turn up again."""

import json
import math
import struct
from collections.abc import Iterable
from functools import cached_property

from ..learning.wordings import Fingerprint, Span, fingerprints_of, passages, without
from ..model import identity
from ..model.memory_types import STATEMENT_TYPES
from .database import Database

# Each is a row of `identities`, like the rest of a tombstone, under a key that begins with this.
_PREFIX = identity.digest("forgotten words")[:7]
_LAYOUT = struct.Struct(">BQ")


def keep_fingerprints(db: Database, record_id: str, scope: int, wordings: Iterable[str]) -> None:
    """Keeps what is needed to recognise the wordings of a memory that is being forgotten."""
    found = {each for wording in wordings for each in fingerprints_of(wording)}
    db.executemany(
        "INSERT OR REPLACE INTO identities VALUES (?, ?, ?)",
        [(_PREFIX + _LAYOUT.pack(*each), scope, record_id) for each in found],
    )


def kept_fingerprints(db: Database) -> list[tuple[Fingerprint, int, str]]:
    """Gives each fingerprint with the scope and the id of its memory."""
    rows = db.execute(
        "SELECT key, project, record FROM identities WHERE key BETWEEN ? AND ?",
        (_PREFIX, _PREFIX + b"\xff" * _LAYOUT.size),
    )
    return [(Fingerprint(*_LAYOUT.unpack(key[len(_PREFIX) :])), scope, record) for key, scope, record in rows]


class ForgottenWords:
    """What was forgotten in some scopes. Words that a current memory says are never taken for that."""

    def __init__(self, db: Database, scopes: list[int]) -> None:
        self._db, self._scopes = db, scopes

    def hidden(self, text: str) -> str:
        """Gives the text without the forgotten words."""
        return without(text, self.find(text))

    def find(self, text: str, typed_at: float = -math.inf) -> dict[Span, str]:
        """Gives each span with the id of its memory. What a person typed after the forget is said anew."""
        found = {}
        for passage in passages(text, self._memories):
            memory = self._memories[passage.fingerprint]
            if typed_at <= self._forgotten_at(memory) and self.is_free(text, passage.words):
                found[passage.clauses if self.is_apart(text, passage.clauses) else passage.words] = memory
        return found

    def is_free(self, text: str, span: Span) -> bool:
        """Tells whether the span is more than a part of what a current memory says."""
        return not any(start <= span[0] and span[1] <= end for start, end in self._current_in(text))

    def is_apart(self, text: str, span: Span) -> bool:
        """Tells whether the span holds nothing of what a current memory says."""
        return not any(start < span[1] and span[0] < end for start, end in self._current_in(text))

    def _current_in(self, text: str) -> list[Span]:
        return [passage.words for passage in passages(text, self._current)]

    def _forgotten_at(self, memory: str) -> float:
        query = "SELECT max(time) FROM audit WHERE record = ? AND action IN ('forgotten', 'purged')"
        return float(self._db.execute(query, (memory,)).fetchone()[0] or math.inf)

    @cached_property
    def _memories(self) -> dict[Fingerprint, str]:
        return {each: memory for each, scope, memory in kept_fingerprints(self._db) if scope in self._scopes}

    @cached_property
    def _current(self) -> set[Fingerprint]:
        rows = self._db.execute(
            """SELECT text FROM records WHERE kind = 'memory' AND state = 'current'
            AND project IN (SELECT value FROM json_each(?)) AND type IN (SELECT value FROM json_each(?))""",
            (json.dumps(self._scopes), json.dumps(STATEMENT_TYPES)),
        )
        return {each for (text,) in rows for each in fingerprints_of(text)}
