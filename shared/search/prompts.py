"""The words of a project's prompts, kept in memory for a filter that matches any part of a word."""

from ..store.database import Database
from ..store.reading.session_lists import prompts_of, sessions_prompted_after
from ..store.records import last_removal, removed_after
from ..text.analysis import folded


class Prompts:
    """The distinct words of each session's prompts. Unlike the indexes, it holds archived ones too."""

    def __init__(self, project: int) -> None:
        self.project = project
        self._words: dict[int, str] = {}  # by session
        self._session_of: dict[int, int] = {}  # by `seq`
        self._last_seq = 0
        self._last_removal: int | None = None

    def refresh(self, db: Database) -> None:
        """Reads only the sessions that have gained or lost a prompt. It needs a read transaction."""
        since, self._last_removal = self._last_removal, last_removal(db)
        removed = self._session_of.keys() & removed_after(db, since)
        changed = {self._session_of.pop(seq) for seq in removed}
        for session in changed.union(sessions_prompted_after(db, self.project, self._last_seq)):
            prompts = prompts_of(db, session)
            self._session_of |= dict.fromkeys(prompts, session)
            self._last_seq = max([self._last_seq, *prompts])
            self._words[session] = " ".join(set(folded(" ".join(prompts.values())).split()))

    def sessions_holding(self, word: str) -> list[int]:
        wanted = folded(word)
        return [session for session, words in self._words.items() if wanted in words]
