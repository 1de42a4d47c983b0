"""What an agent already has in front of it, and so what may still be served."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ...config.settings import Settings
from ..model.injections import BUDGETED, COMPACTION, Channel, Injection
from ..model.records import FIX, Kind, Record
from ..model.usefulness import fill_slots
from ..store.database import Database, scalar
from ..store.forgotten_words import ForgottenWords
from ..store.ratings import tallies
from ..store.records import to_record
from ..store.serves import injections_of
from .items import Item, item_of


@dataclass(frozen=True, kw_only=True)
class Context:
    """The context of one agent or subagent at one hook call. Nothing is read until it is needed."""

    db: Database
    settings: Settings
    projects: list[int]  # the session's own is last
    session: int | None
    now: float
    author: str | None = None
    agent: str = ""
    subagent: str = ""
    reads_agents_md: bool = False
    unstored: Sequence[Injection] = ()  # on their way to the store

    @cached_property
    def injections(self) -> list[Injection]:
        """All of the session's, oldest first."""
        by_id = {each.id: each for each in (*injections_of(self.db, self.session), *self.unstored)}
        return sorted(by_id.values(), key=lambda each: each.time)

    @cached_property
    def began(self) -> float:
        return max((each.time for each in self._own if each.channel == COMPACTION), default=0)

    @cached_property
    def held(self) -> list[Injection]:
        """Those that are still in this context."""
        return [each for each in self._own if each.time >= self.began]

    @cached_property
    def served(self) -> set[str]:
        """It grows within a hook call, so that no two channels give the same record."""
        turns = self.settings.inject_again_after_turns
        return {
            record
            for each in self.held
            if not turns or self.turns_since(each.time) < turns
            for record in each.records
        }

    @property
    def room(self) -> int:
        """The characters that this hook call may use."""
        spent = sum(each.chars for each in self.injections if each.channel in BUDGETED)
        return min(self.settings.inject_firing_chars, self.settings.inject_session_chars - spent)

    def has_guarded(self, record_id: str) -> bool:
        return any(each.channel == Channel.GUARD and record_id in each.records for each in self.injections)

    def turns_since(self, moment: float) -> int:
        query = "SELECT count(*) FROM records WHERE session = ? AND time > ? AND time < ? AND type = 'prompt'"
        # The prompt in hand may or may not be stored yet, so it never counts.
        return scalar(self.db, query, self.session, moment, self.now)

    def objection(self, row: sqlite3.Row) -> str | None:
        """Why this record is not served here, however relevant it is."""
        if row["expires_at"] and row["expires_at"] <= self.now:
            return "it has expired"
        if row["stale"] and row["type"] != FIX:  # a fix comes for its error, which shows that it applies
            return "it is stale: its files and symbols have left the checkout"
        if row["id"] in self.served:
            return "it was already served in this context"
        if self._loads_itself(json.loads(row["metadata"])):
            return "the agent loads it from its own files"
        if self._came_from_here(row):
            return "it came from this context"
        if not row["pinned"] and tallies(self.db, [row["id"]])[row["id"]].withheld:
            return "it has misled repeatedly; `afterword confirm` or `edit` restores it"
        return None

    def best(self, relevant: Iterable[tuple[sqlite3.Row, float]], slots: int) -> list[Item]:
        """Of records with their relevance, those that ratings and the slots allow."""
        rows = [(row, relevance) for row, relevance in relevant if not self.objection(row)]
        known = tallies(self.db, (row["id"] for row, _ in rows))
        picks = fill_slots([(relevance, known[row["id"]]) for row, relevance in rows], slots)
        return [item_of(self.quotable(rows[at][0]), self.now, exploring=kept) for at, kept in picks]

    def quotable(self, row: sqlite3.Row) -> Record:
        """Gives the record without forgotten words, which an episode from another home may still hold."""
        record, hidden = to_record(row), self.forgotten.hidden
        if record.kind is not Kind.EPISODE:
            return record
        return replace(record, title=hidden(record.title), text=hidden(record.text))

    @cached_property
    def forgotten(self) -> ForgottenWords:
        return ForgottenWords(self.db, self.projects)

    @cached_property
    def _own(self) -> list[Injection]:
        return [each for each in self.injections if each.subagent == self.subagent]

    def _loads_itself(self, metadata: dict[str, Any]) -> bool:
        agents, holders = metadata.get("loaded_by"), metadata.get("in_files")
        if isinstance(agents, list) and self.agent in agents:
            return True
        if not (self.reads_agents_md and isinstance(holders, list)):
            return False
        # A repository's files have relative names. Codex's user-level AGENTS.md is read by Codex alone.
        files = (PurePosixPath(str(each.get("file"))) for each in holders if isinstance(each, dict))
        return any(file.name == "AGENTS.md" and not file.is_absolute() for file in files)

    def _came_from_here(self, row: sqlite3.Row) -> bool:
        if not self.session or self.subagent:
            return False
        if row["session"] == self.session and (row["kind"] == Kind.EPISODE or row["time"] >= self.began):
            return True
        restated = """SELECT count(*) FROM sources s JOIN records r ON r.id = s.source
            WHERE s.record = ? AND r.session = ? AND r.time >= ?"""
        return bool(scalar(self.db, restated, row["id"], self.session, self.began))
