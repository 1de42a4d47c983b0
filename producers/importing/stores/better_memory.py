"""Reading the plain tables of better-memory's memory.db. A column that it lacks counts as empty."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....shared.model import identity
from ....shared.model.errors import InvalidInput
from ....shared.model.events import ObservationType, Outcome
from ....shared.model.memory_types import NOTE
from ....shared.model.records import GENERAL, GOAL, Kind, Origin, State
from ....shared.model.triggers import MAX_TRIGGERS, checked_triggers
from ....shared.model.usefulness import Rating
from ....shared.protocol.entries import Entry, ProjectEntry, RecordEntry
from ....shared.text.compress import title_of
from ...reading.sqlite_files import columns_of, read_only, rows_of
from .reading import Format, Reading, time_of

Columns = dict[str, Any]

AGENT = "better-memory"
NOTED_IMPORTANCE = 0.7
MOST_RATINGS = 1_000  # of one kind, for one memory

_OUTCOMES = {
    "success": Outcome.SUCCESS,
    "do": Outcome.SUCCESS,
    "failure": Outcome.FAILURE,
    "dont": Outcome.FAILURE,
    "abandoned": Outcome.INTERRUPTED,
}
_STATES = {
    "archived": State.ARCHIVED,
    "retired": State.ARCHIVED,
    "rejected": State.ARCHIVED,
    "contradicted": State.ARCHIVED,
    "superseded": State.SUPERSEDED,
}
# It counts `cited` and `shaped` together.
_COUNTERS = {
    Rating.SHAPED: ("useful_count", "last_useful_at"),
    Rating.OVERLOOKED: ("times_overlooked", "last_overlooked_at"),
    Rating.IGNORED: ("times_ignored", "last_ignored_at"),
    Rating.MISLED: ("times_misled", "last_misled_at"),
}
_NOT_CARRIED = {
    "session_memory_exposure": "only their totals carry over, as ratings",
    "audit_log": "it is that program's own log",
    "hook_events": "they are raw events that it had not processed",
}


def is_better_memory(db: sqlite3.Connection) -> bool:
    return columns_of(db, "observations") >= {"id", "content", "project", "component", "theme"}


def _read(reading: Reading) -> Iterator[Entry]:
    with read_only(reading.path) as db:
        reader, projects = _TableReader(reading, db), set()
        for table, read in (
            ("observations", reader.observation),
            ("episodes", reader.episode),
            ("insights", reader.lesson),
            ("reflections", reader.lesson),
            ("semantic_memories", reader.statement),
        ):
            for row in rows_of(db, table):
                with reading.item(table):
                    entry = read(row)
                    if entry.project not in projects:
                        projects.add(entry.project)
                        yield ProjectEntry(name=entry.project)
                    yield entry
        for table, reason in _NOT_CARRIED.items():
            reading.leave_out(table, reason, sum(1 for _ in rows_of(db, table)))


class _TableReader:
    def __init__(self, reading: Reading, db: sqlite3.Connection) -> None:
        self._reading = reading
        self._evidence: defaultdict[str, list[str]] = defaultdict(list)
        for row in (*rows_of(db, "reflection_sources"), *rows_of(db, "insight_sources")):
            self._evidence[row.get("reflection_id") or row["insight_id"]].append(row["observation_id"])
        self._sessions = {row["episode_id"]: row["session_id"] for row in rows_of(db, "episode_sessions")}

    def observation(self, row: Columns) -> RecordEntry:
        return self._record(
            "observation",
            row,
            session=row.get("session_id") or self._sessions.get(row.get("episode_id")),
            kind=Kind.OBSERVATION,
            type=ObservationType.OTHER,
            text=row["content"],
            origin=Origin.AGENT,
            importance=NOTED_IMPORTANCE,
            outcome=_OUTCOMES.get(row.get("outcome") or ""),
            metadata=_given(row, "component", "theme", "tech"),
            learned=True,
        )

    def episode(self, row: Columns) -> RecordEntry:
        if not (row["goal"] or row["summary"]):
            raise InvalidInput("it has neither a goal nor a summary")
        lines = {"Goal": row["goal"], "Outcome": row["outcome"], "Summary": row["summary"]}
        started, ended = time_of(row["started_at"]), time_of(row["ended_at"] or row["started_at"])
        return self._record(
            "episode",
            row,
            session=self._sessions.get(row["id"], row["id"]),
            kind=Kind.EPISODE,
            type=GOAL,
            title=title_of(self._reading.scrubber.text(row["goal"] or row["summary"])),
            text="\n".join(f"{label}: {line}" for label, line in lines.items() if line),
            time=ended,
            importance=NOTED_IMPORTANCE,
            outcome=_OUTCOMES.get(row["outcome"]),
            metadata=_given(row, "tech"),
            goal={"started_at": started, "closed_at": ended},
            synthesised_to=ended if row.get("synthesized_at", True) else None,
        )

    def lesson(self, row: Columns) -> RecordEntry:
        hints = [f"- {hint}" for hint in _listed(row.get("hints"))]
        when = row.get("use_cases") and f"When: {row['use_cases']}"
        created = time_of(row["created_at"]) or 0
        return self._memory(
            "lesson",
            row,
            type="lesson",
            text="\n".join(filter(None, (row["title"], row.get("content"), when, *hints))),
            origin=Origin.AGENT,
            outcome=_OUTCOMES.get(row.get("polarity") or ""),
            lasting=row.get("status") == "confirmed",
            count=max(1, row.get("evidence_count") or 0),
            replaced_by=row.get("superseded_by") and self._id("lesson", row["superseded_by"]),
            metadata=_given(row, "tech", "phase", "component"),
            sources=[
                {"source": self._id("observation", each), "founding": False, "time": created}
                for each in self._evidence[row["id"]]
            ],
        )

    def statement(self, row: Columns) -> RecordEntry:
        marks = {"type": NOTE, "origin": Origin.SAVED, "lasting": True, "unweighed": True}
        return self._memory("statement", row, text=row["content"], **marks)

    def _memory(self, table: str, row: Columns, **fields: Any) -> RecordEntry:
        changed = time_of(row.get("updated_at") or row["created_at"])
        ratings = [
            {
                "id": identity.record_id(self._id(table, row["id"]), rating, number),
                "time": time_of(row.get(last)) or changed,
                "rating": rating,
                "evidence": "counted by better-memory",
            }
            for rating, (counter, last) in _COUNTERS.items()
            for number in range(min(row.get(counter) or 0, MOST_RATINGS))
        ]
        common: Columns = {"kind": Kind.MEMORY, "stated_at": changed, "ratings": ratings}
        return self._record(table, row, triggers=self._triggers(row), **common | fields)

    def _triggers(self, row: Columns) -> list[str]:
        kept: list[str] = []
        for trigger in _listed(row.get("triggers")):
            with self._reading.item("triggers"):
                kept += checked_triggers(trigger)
        self._reading.leave_out("triggers", f"a memory has up to {MAX_TRIGGERS}", len(kept[MAX_TRIGGERS:]))
        return kept[:MAX_TRIGGERS]

    def _record(self, table: str, row: Columns, session: str | None = None, **fields: Any) -> RecordEntry:
        project = row["project"] or GENERAL
        common = {
            "project": GENERAL if row.get("scope") == GENERAL else project,
            "session": session and {"project": project, "agent": AGENT, "name": session},
            "ref": row["id"],
            "time": time_of(row.get("created_at")),
            "state": _STATES.get(row.get("status") or "", State.CURRENT),
        }
        return self._reading.record(AGENT, table, row["id"], **common | fields)

    def _id(self, table: str, own_id: str) -> str:
        return self._reading.id_of(AGENT, table, own_id)


def _given(row: Columns, *columns: str) -> Columns:
    return {column: row[column] for column in columns if row.get(column)}


def _listed(stored: str | None) -> list[Any]:
    """Returns the items of a JSON list, or else the plain text as the only one."""
    with suppress(ValueError):
        if isinstance(value := json.loads(stored or "[]"), list):
            return value
    return [stored]


BETTER_MEMORY = Format("better-memory", _read, "imported from better-memory")
