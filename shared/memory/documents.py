"""The knowledge base's files and their sections. The file is the record; these follow it."""

import json
import sqlite3
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ...config.home import PROJECTS_FOLDER
from ..model import identity
from ..model.errors import InvalidInput
from ..model.location import named
from ..model.records import SECTION, Kind
from ..model.stages import Stage
from ..protocol.messages import Done
from ..protocol.upkeep import DocumentFile, SyncDocuments
from ..store.context import RequestContext
from ..store.database import Database
from ..store.memories import claim
from ..store.projects import GENERAL_ID, ensure_project
from ..store.queues import queue_for_index, set_aside
from ..store.records import delete_record, insert_record, reword_record
from ..text.compress import title_of
from ..text.excerpt import one_line
from ..text.sections import sections_of, without_front_matter

Fields = dict[str, Any]

IMPORTANCE = 0.8
TITLE_CHARS = 160


@dataclass(frozen=True, eq=False)
class _Wanted:
    """A section as its file now has it."""

    document: str
    project: int
    position: int
    time: float
    text: str
    ref: str
    title: str
    left_out: str  # more words that find it

    @property
    def place(self) -> Fields:
        return {"ref": self.ref, "title": self.title, "left_out": self.left_out}


def apply_changes(context: RequestContext, request: SyncDocuments) -> Done:
    """Makes the sections follow their files. A file that cannot be used keeps those that it had."""
    db = context.db
    wanted, replaced = [], [*request.gone]
    for name in (*request.gone, *(file.id for file in request.files)):
        db.execute("DELETE FROM set_aside WHERE key = ?", (f"document:{name}",))
    for file in request.files:
        project, problem = _project_of(db, file.path), file.problem
        if project is None:
            problem = "is not named as a project can be; rename it"
        db.execute(
            """INSERT INTO documents VALUES (:id, :path, :project, :stamp, :problem)
            ON CONFLICT DO UPDATE SET stamp = :stamp, problem = :problem""",
            vars(file)
            | {"project": project or GENERAL_ID, "stamp": json.dumps(file.stamp), "problem": problem},
        )
        if problem or project is None:
            reason = f"{file.path} {problem}"
            set_aside(db, f"document:{file.id}", stage=Stage.INTAKE, reason=reason, payload="")
        else:
            wanted += _sections(file, project)
            replaced.append(file.id)
    _replace(db, replaced, wanted)
    db.executemany("DELETE FROM documents WHERE id = ?", [(name,) for name in request.gone])
    return Done()


def list_documents(db: Database, projects: list[int]) -> list[Fields]:
    rows = db.execute(
        """SELECT path, p.name AS project, problem,
        (SELECT count(*) FROM sections WHERE document = d.id) AS sections
        FROM documents d JOIN projects p ON p.id = d.project
        WHERE d.project IN (SELECT value FROM json_each(?)) ORDER BY path""",
        (json.dumps(projects),),
    )
    return [dict(row) for row in rows]


def seqs_beside(db: Database, record_id: str, count: int) -> list[int]:
    """The section with up to `count` on each side of it. Empty for any other record."""
    rows = db.execute(
        """SELECT r.seq FROM sections own JOIN sections other USING (document)
        JOIN records r ON r.id = other.record
        WHERE own.record = ? AND abs(other.position - own.position) <= ? ORDER BY other.position""",
        (record_id, count),
    )
    return [seq for (seq,) in rows]


def _project_of(db: Database, path: str) -> int | None:
    folder, name, *below = path.split("/")
    if folder != PROJECTS_FOLDER:
        return GENERAL_ID
    try:
        return ensure_project(db, named(name if below else name.rpartition(".")[0])).id
    except InvalidInput:
        return None


def _sections(file: DocumentFile, project: int) -> list[_Wanted]:
    body, front_matter = without_front_matter(file.text)
    path = file.path
    names = PurePosixPath(path).with_suffix("").parts[1:]
    modified = max(0, min(file.stamp[1] / 1e9, time.time()))
    return [
        _Wanted(
            document=file.id,
            project=project,
            position=position,
            time=modified,
            text=section.text,
            ref=path,
            title=one_line(" > ".join(filter(None, section.headings)), TITLE_CHARS) or title_of(section.text),
            left_out=" ".join([*names, *section.headings, front_matter if position == 0 else ""]),
        )
        for position, section in enumerate(sections_of(body))
    ]


def _replace(db: Database, documents: list[str], wanted: list[_Wanted]) -> None:
    """A section is known by its text, in any of these files; if that changed, by its headings."""
    rows = db.execute(
        """SELECT id, seq, project, document, text, ref, title, left_out FROM sections
        JOIN records ON id = record WHERE document IN (SELECT value FROM json_each(?)) ORDER BY position""",
        (json.dumps(documents),),
    )
    spare = {row["id"]: row for row in rows}
    known: dict[_Wanted, sqlite3.Row] = {}
    for fields in (("document", "text"), ("project", "text"), ("document", "title")):
        alike = defaultdict(list)
        for row in spare.values():
            alike[tuple(row[name] for name in fields)].append(row["id"])
        for section in wanted:
            if section not in known and (ids := alike[tuple(getattr(section, name) for name in fields)]):
                known[section] = spare.pop(ids.pop(0))
    for section in wanted:
        record_id = _update(db, section, known[section]) if section in known else _insert(db, section)
        db.execute(
            "INSERT OR REPLACE INTO sections VALUES (?, ?, ?)",
            (record_id, section.document, section.position),
        )
    for record_id in spare:
        delete_record(db, record_id)


def _insert(db: Database, section: _Wanted) -> str:
    record_id = identity.record_id(section.document, section.position, time.time_ns())
    claim(db, identity.digest(record_id), section.project, record_id)  # so that it can be purged once gone
    insert_record(
        db,
        urgent=False,
        id=record_id,
        project=section.project,
        kind=Kind.DOCUMENT,
        type=SECTION,
        importance=IMPORTANCE,
        time=section.time,
        text=section.text,
        files=[section.ref],
        **section.place,
    )
    return record_id


def _update(db: Database, section: _Wanted, row: sqlite3.Row) -> str:
    record_id: str = row["id"]
    if row["text"] != section.text:
        reword_record(db, record_id, urgent=False, time=section.time, text=section.text, **section.place)
    elif any(row[name] != value for name, value in section.place.items()):
        db.execute(
            """UPDATE records SET ref = :ref, files = json_array(:ref), title = :title, left_out = :left_out
            WHERE id = :id""",
            section.place | {"id": record_id},
        )
        queue_for_index(db, row["seq"], urgent=False)  # under the same `seq`, so its vectors stay
    return record_id
