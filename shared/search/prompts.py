"""A project's prompts, kept in memory for a filter that matches any part of a word as it is typed."""

from collections import defaultdict

from ..store.database import Database
from ..store.reading.session_lists import prompts_in, texts_by_seq
from ..text.analysis import folded


class Prompts:
    """The prompts of each session as one folded text. Unlike the indexes, it holds archived ones too."""

    def __init__(self, project: int) -> None:
        self.project = project
        self._seqs: dict[int, list[int]] = {}
        self._texts: dict[int, str] = {}
        self.version: int | None = None

    def refresh(self, db: Database) -> None:
        """Reads the texts of only those sessions whose prompts have changed."""
        seqs = defaultdict(list)
        for session, seq in prompts_in(db, self.project):
            seqs[session].append(seq)
        self._texts = {
            session: self._texts[session]
            if own == self._seqs.get(session)
            else folded("\n".join(texts_by_seq(db, own)))
            for session, own in seqs.items()
        }
        self._seqs = seqs

    def sessions_holding(self, word: str) -> list[int]:
        wanted = folded(word)
        return [session for session, text in self._texts.items() if wanted in text]
