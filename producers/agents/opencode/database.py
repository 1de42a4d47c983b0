"""OpenCode's database, in the tables of version 1 and in those to which version 2 copies them."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from ....shared.model.events import Event, EventKind, Route
from ...reading.jsonl import reporting_entry
from ...reading.sqlite_files import tables_in
from ..common.messages import sent_by
from ..contract import DatabaseReader
from .agent import AGENT
from .messages import as_in_version_2, message_events
from .templates import is_expanded, template_passages

_TABLES = {"session": {"message", "part"}, "session_v2": {"session_message"}}  # by the table of sessions
_FAMILY = """WITH RECURSIVE family(id) AS (
        SELECT ? UNION SELECT child.id FROM {table} child JOIN family ON child.parent_id = family.id)
    SELECT id, directory, time_created, time_updated FROM {table} JOIN family USING (id)
    ORDER BY time_created"""
_CHANGED_IN_VERSION_1 = """SELECT id FROM message WHERE session_id = ?1 AND time_updated >= ?2
    UNION SELECT message_id FROM part WHERE session_id = ?1 AND time_updated >= ?2"""
_MESSAGES_IN_VERSION_1 = f"""SELECT m.id, m.time_created, m.data, p.data AS part,
    max(m.time_updated, coalesce(p.time_updated, 0)) AS time_updated
    FROM message m LEFT JOIN part p ON p.message_id = m.id
    WHERE m.id IN ({_CHANGED_IN_VERSION_1}) ORDER BY m.time_created, m.id, p.id"""
_MESSAGES_IN_VERSION_2 = """SELECT id, type, time_created, time_updated, data FROM session_message
    WHERE session_id = ? AND time_updated >= ? ORDER BY seq"""
# A row is stamped before it is committed, and a subagent's are read at another moment than its caller's.
_OVERLAP_MS = 10_000


@dataclass(frozen=True)
class _Family:
    """A session and its subagents' sessions, in one version's tables."""

    table: str
    rows: list[sqlite3.Row]


class OpenCodeDatabaseReader(DatabaseReader):
    title = AGENT.title

    @staticmethod
    def recognises(tables: set[str]) -> bool:
        return any({name, *others} <= tables for name, others in _TABLES.items())

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        folder = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / "opencode"
        chosen = folder / os.environ.get("OPENCODE_DB", "")
        return folder, sorted(filter(Path.is_file, {chosen, *folder.glob("opencode*.db")}))

    def sessions(self) -> dict[str, float]:
        listing = "SELECT id, coalesce(time_updated, 0) / 1e3 AS active_at FROM {} WHERE parent_id IS NULL"
        rows = [row for table in self._session_tables for row in self.query(listing.format(table))]
        return {row["id"]: row["active_at"] for row in sorted(rows, key=lambda row: row["active_at"])}

    def events(self, session: str, start: int = 0) -> Iterator[Event]:
        """Yields the messages that were changed since `start`, which is in milliseconds."""
        self.resume_at = start
        if not (family := self._family(session)):
            return
        folder = family.rows[0]["directory"]
        passages = cache(lambda: template_passages(folder))
        common = Event(
            kind=EventKind.PROMPT, channel=Route.DATABASE, agent=AGENT.name, session=session, delivery=""
        )
        for member in family.rows:
            for rows in self._messages(family.table, member["id"], start):
                first = rows[0]
                base = replace(common, delivery=first["id"], ref=first["id"], folder=folder)
                events: list[Event] = []
                with reporting_entry(first["id"], self.on_damage):
                    self.resume_at = max(self.resume_at, *(row["time_updated"] - _OVERLAP_MS for row in rows))
                    # A fork copies its parent's messages under new ids, but with their times.
                    if first["time_created"] >= member["time_created"]:
                        base = replace(
                            base, time=first["time_created"] / 1000, subagent=member["id"] != session
                        )
                        events = list(_events_of(family.table, rows, base))
                for event in events:
                    is_template = event.kind is EventKind.PROMPT and is_expanded(event.text, passages())
                    yield sent_by(event, person=False) if is_template else event

    @cached_property
    def _session_tables(self) -> list[str]:
        tables = tables_in(self.query)
        return [name for name, others in _TABLES.items() if {name, *others} <= tables]

    def _family(self, session: str) -> _Family | None:
        """Returns the session as the version that worked on it last has it."""
        found = [
            _Family(each, self.query(_FAMILY.format(table=each), session)) for each in self._session_tables
        ]
        held = [each for each in found if each.rows]
        return max(held, key=lambda each: each.rows[0]["time_updated"], default=None)

    def _messages(self, table: str, session: str, start: int) -> list[list[sqlite3.Row]]:
        """Returns the rows of each message: in version 1, one for each of its parts."""
        by_id = defaultdict(list)
        statement = _MESSAGES_IN_VERSION_1 if table == "session" else _MESSAGES_IN_VERSION_2
        for row in self.query(statement, session, start):
            by_id[row["id"]].append(row)
        return list(by_id.values())


def _events_of(table: str, rows: list[sqlite3.Row], base: Event) -> Iterator[Event]:
    fields = json.loads(rows[0]["data"])
    if table == "session":
        parts = [json.loads(row["part"]) for row in rows if row["part"]]
        return message_events(as_in_version_2(fields, parts), base)
    return message_events(fields | {"type": rows[0]["type"]}, base)
