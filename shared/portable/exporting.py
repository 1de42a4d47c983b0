"""Reading the store as entries, in an order that an import keeps."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..model.events import ObservationType
from ..model.records import Kind
from ..protocol.entries import END, EXPORTED, HEADER, Exported
from ..scrub import Scrubber
from ..store.database import Database, first_column
from .project_entries import project_fields

Fields = dict[str, Any]

# A record `r` that the selection takes. Documents are read from the user's own files.
_IN_PROJECT = "IN (SELECT id FROM scopes WHERE coalesce(project = :project, 1))"
CHOSEN = f"r.kind != 'document' AND +r.project {_IN_PROJECT} AND r.time >= :since AND r.time < :until"

_JSON = ("files", "metadata", "triggers", "detail")
_OF_A_RECORD = {
    "versions": "SELECT text, replaced_at FROM versions WHERE record = ? ORDER BY rowid",
    "sources": "SELECT source, founding, time FROM sources WHERE record = ? ORDER BY source",
    "repeats": "SELECT time, ref, own_id FROM repeats WHERE record = ? ORDER BY time, own_id",
    "ratings": "SELECT * FROM ratings WHERE record = ? ORDER BY time, id",
}
_OF_A_COMMIT = {
    "hashes": "SELECT hash, committed_at, clone FROM commit_hashes WHERE record = ? ORDER BY hash",
    "files": "SELECT path, earlier_path FROM commit_files WHERE record = ? ORDER BY path",
}
_VALUES_OF_A_RECORD = {
    "signatures": "SELECT signature FROM signatures WHERE record = ? ORDER BY 1",
    "recalls": "SELECT day FROM recalls WHERE record = ? ORDER BY 1",
    "conflicts": "SELECT other FROM conflicts WHERE record = ? ORDER BY 1",
}
_AUDIT = "SELECT time, action, cause, other FROM audit WHERE record = ? ORDER BY id"


@dataclass(frozen=True)
class Selection:
    """The part of the store that is exported: a project or all, and a span of time."""

    project: int | None = None
    since: float = -math.inf
    until: float = math.inf

    @property
    def dated(self) -> bool:
        return (self.since, self.until) != (-math.inf, math.inf)


def export_entries(db: Database, selection: Selection, scrubber: Scrubber) -> Iterator[Exported]:
    """Yields the entries scrubbed again, so that newer patterns apply and an import has nothing to scrub."""
    reader = _EntryReader(db, selection)
    for name, model in EXPORTED.items():
        yield from (model.model_validate(fields, context=scrubber) for fields in reader.by_entry[name]())


def export_lines(db: Database, selection: Selection, scrubber: Scrubber) -> Iterator[str]:
    yield json.dumps(HEADER)
    for entry in export_entries(db, selection, scrubber):
        line = json.dumps(
            {"entry": entry.entry} | entry.model_dump(exclude_defaults=True), ensure_ascii=False
        )
        # Some editors take these three for line ends.
        yield line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
    yield json.dumps(END)


class _EntryReader:
    """The queries of an export. `by_entry` has the one that yields the fields of each kind of entry."""

    def __init__(self, db: Database, selection: Selection) -> None:
        self._db, self._selection, self._bounds = db, selection, vars(selection)
        self._projects = dict(db.execute("SELECT id, name FROM scopes").fetchall())
        self._personal = set(first_column(db, "SELECT id FROM scopes WHERE owner IS NOT NULL"))
        self._sessions = {
            row["id"]: dict(row) | {"project": self._projects[row["project"]]}
            for row in db.execute(
                "SELECT * FROM sessions WHERE coalesce(project = :project, 1) ORDER BY id", self._bounds
            )
        }
        # The table has no index by record.
        self._identities: defaultdict[str, list[tuple[bytes, int]]] = defaultdict(list)
        for key, project, record in db.execute("SELECT key, project, record FROM identities"):
            self._identities[record].append((key, project))
        self.by_entry = {
            "project": self._read_projects,
            "session": self._read_sessions,
            "record": self._read_records,
            "injection": self._read_injections,
            "pause": self._read_pauses,
            "tombstone": self._read_tombstones,
        }

    def _read_projects(self) -> Iterator[Fields]:
        query = "SELECT id FROM projects WHERE within IS NULL AND coalesce(id = :project, 1) ORDER BY name"
        for (project,) in self._db.execute(query, self._bounds):
            yield project_fields(self._db, project)

    def _read_sessions(self) -> Iterator[Fields]:
        dated = self._selection.dated
        chosen = f"SELECT DISTINCT session FROM records r WHERE {CHOSEN}"
        active = {session for (session,) in self._db.execute(chosen, self._bounds)} if dated else set()
        for session, fields in self._sessions.items():
            if not dated or session in active or fields["forgotten_at"]:
                # A routine names observations, which the dates may have left out.
                habits = (
                    "SELECT * FROM habits WHERE session = ? AND NOT (? AND what = 'routine') ORDER BY rowid"
                )
                found = self._rows(habits, session, dated)
                yield fields | {"unlearned": fields["unlearned"] > 0, "habits": found}

    def _read_records(self) -> Iterator[Fields]:
        for row in self._db.execute(f"SELECT * FROM records r WHERE {CHOSEN} ORDER BY seq", self._bounds):
            record, session = row["id"], self._sessions.get(row["session"])
            fields = self._fields(row) | {"personal": row["project"] in self._personal}
            fields["author"] = row["author"] or (session and session["author"])
            fields |= {name: self._rows(query, record) for name, query in _OF_A_RECORD.items()}
            fields |= {
                name: first_column(self._db, query, record) for name, query in _VALUES_OF_A_RECORD.items()
            }
            if row["kind"] == Kind.MEMORY:
                fields["anchors"] = self._rows("SELECT * FROM anchors WHERE record = ? ORDER BY 2", record)
            elif row["kind"] == Kind.EPISODE:
                [fields["goal"]] = self._rows("SELECT * FROM goals WHERE record = ?", record) or [None]
                covered = first_column(self._db, "SELECT covers FROM syntheses WHERE episode = ?", record)
                fields["synthesised_to"] = max(covered, default=None)
            else:
                fields["learned"] = bool(session and row["seq"] <= session["learned_to"])
                fields["commit"] = self._commit(record) if row["type"] == ObservationType.COMMIT else None
            yield fields | self._history(record)

    def _commit(self, record: str) -> Fields | None:
        parts = {name: self._rows(query, record) for name, query in _OF_A_COMMIT.items()}
        return next(
            (row | parts for row in self._rows("SELECT * FROM commits WHERE record = ?", record)), None
        )

    def _read_injections(self) -> Iterator[Fields]:
        query = "SELECT * FROM injections WHERE time >= :since AND time < :until ORDER BY time, id"
        served = f"""SELECT record, exploring FROM serves JOIN records r ON r.id = record
            WHERE injection = :id AND {CHOSEN} ORDER BY record"""
        for row in self._db.execute(query, self._bounds):
            if row["session"] in self._sessions:
                serves = self._db.execute(served, self._bounds | {"id": row["id"]})
                yield self._fields(row) | {"serves": [dict(each) for each in serves]}

    def _read_pauses(self) -> Iterator[Fields]:
        query = "SELECT * FROM pauses WHERE coalesce(project = :project, 1) ORDER BY rowid"
        return map(self._fields, self._db.execute(query, self._bounds))

    def _read_tombstones(self) -> Iterator[Fields]:
        """Yields the tombstones whatever dates are selected, since they have none."""
        query = f"""SELECT record FROM identities WHERE project {_IN_PROJECT}
            UNION SELECT record FROM audit WHERE :project IS NULL EXCEPT SELECT id FROM records ORDER BY 1"""
        for (record,) in self._db.execute(query, self._bounds):
            yield {"id": record} | self._history(record)

    def _history(self, record: str) -> Fields:
        found = sorted((key.hex(), self._projects[project]) for key, project in self._identities[record])
        identities = [{"key": key, "project": project} for key, project in found]
        return {"audit": self._rows(_AUDIT, record), "identities": identities}

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return [self._fields(row) for row in self._db.execute(query, parameters)]

    def _fields(self, row: sqlite3.Row) -> Fields:
        """Returns a row's values as an entry has them, with names in place of row numbers."""
        fields = dict(row)
        for column, value in fields.items():
            if column == "project":
                fields[column] = self._projects.get(value)
            elif column == "session":
                fields[column] = self._sessions.get(value)
            elif column in _JSON:
                fields[column] = json.loads(value)
            elif isinstance(value, bytes):
                fields[column] = value.hex()
        return fields
