"""Recognising the words of forgotten statements, by their fingerprints, wherever they turn up again."""

import math
from functools import cached_property

from ...learning.wordings import Fingerprint, Span, fingerprints_of, passages, without
from ...store.audit import history_of
from ...store.database import Database
from ...store.forgetting.finding import current_statements
from ...store.tombstones import kept_fingerprints


class ForgottenWords:
    """The statements that were forgotten in some scopes. What a current memory says never counts as one."""

    def __init__(self, db: Database, scopes: list[int]) -> None:
        self._db, self._scopes = db, scopes

    def hidden(self, text: str, typed_at: float = -math.inf) -> str:
        """Returns the text without the forgotten words."""
        return without(text, self.find(text, typed_at))

    def find(self, text: str, typed_at: float = -math.inf) -> dict[Span, str]:
        """Returns each forgotten span with its memory's id. What was typed after the forget is said anew."""
        found = {}
        for passage in passages(text, self._memories):
            memory = self._memories[passage.fingerprint]
            if typed_at <= self._forgotten_at(memory) and self._is_free(text, passage.words):
                found[passage.clauses if self.is_apart(text, passage.clauses) else passage.words] = memory
        return found

    def _is_free(self, text: str, span: Span) -> bool:
        """Tells whether the span is more than a part of what a current memory says."""
        return not any(start <= span[0] and span[1] <= end for start, end in self._current_in(text))

    def is_apart(self, text: str, span: Span) -> bool:
        """Tells whether the span holds nothing of what a current memory says."""
        return not any(start < span[1] and span[0] < end for start, end in self._current_in(text))

    def _current_in(self, text: str) -> list[Span]:
        return [passage.words for passage in passages(text, self._current)]

    def _forgotten_at(self, memory: str) -> float:
        forgets = history_of(self._db, memory, "forgotten", "purged")
        return max((each.time for each in forgets), default=math.inf)

    @cached_property
    def _memories(self) -> dict[Fingerprint, str]:
        return {each: memory for each, scope, memory in kept_fingerprints(self._db) if scope in self._scopes}

    @cached_property
    def _current(self) -> set[Fingerprint]:
        return {each for text in current_statements(self._db, self._scopes) for each in fingerprints_of(text)}
