"""Reading what projects hold."""

import json
import sqlite3
from collections.abc import Iterator

from ...model.records import Kind, Record, State
from ...protocol.overview import Activity
from ...protocol.pages import ListedDocument
from ...protocol.projects import ProjectTotals
from ...text.analysis import folded
from ..database import IN_LIST, Database, first_column, scalar
from ..projects import GENERAL_ID
from ..records import records_by_seq
from . import select


def project_names(db: Database) -> list[str]:
    """Returns the names of the projects that hold anything, the last active first."""
    query = f"""SELECT name FROM projects p WHERE owner IS NULL AND (id = {GENERAL_ID} OR EXISTS
        (SELECT 1 FROM records WHERE project IN (SELECT id FROM scopes WHERE project = p.id)))
        ORDER BY id = {GENERAL_ID}, (SELECT max(active_at) FROM sessions WHERE project = p.id) DESC, name"""
    return first_column(db, query)


def latest_own_words(db: Database, count: int, chars: int) -> list[str]:
    """Returns how the latest prompts and saved memories begin, in every project."""
    query = """SELECT substr(text, 1, ?) FROM records WHERE type = 'prompt' OR origin = 'saved'
        ORDER BY time DESC LIMIT ?"""
    return first_column(db, query, chars, count)


def project_totals(db: Database, author: str | None) -> list[ProjectTotals]:
    """Returns the projects that hold records which this author sees, by name."""
    query = """SELECT name, (SELECT count(*) FROM records WHERE project IN
        (SELECT id FROM scopes WHERE project = p.id AND (owner IS NULL OR owner = ?))) AS records,
        (SELECT count(*) FROM sessions WHERE project = p.id) AS sessions FROM projects p
        WHERE within IS NULL ORDER BY name"""
    return [each for each in select(db, ProjectTotals, query, author) if each.records]


def activity_in(db: Database, scopes: list[int], days: int) -> Activity:
    """Returns the last scope's totals, with so many days of activity up to its last."""
    own = scopes[-1]
    last_hour = scalar(db, "SELECT max(hour) FROM activity WHERE project = ? AND count", own)
    by_day = """SELECT date(hour * 3600, 'unixepoch', 'localtime'), sum(count) FROM activity
        WHERE project = ? AND hour > ? AND count GROUP BY 1"""
    current = (
        f"SELECT count(*) FROM records WHERE kind = 'memory' AND project {IN_LIST} AND state = 'current'"
    )
    sessions = "SELECT count(*) FROM sessions WHERE project = ? AND active_at > coalesce(forgotten_at, 0)"
    return Activity(
        days=dict(db.execute(by_day, (own, last_hour - 24 * days)).fetchall()),
        memories=scalar(db, current, json.dumps(scopes)),
        sessions=scalar(db, sessions, own),
        observations=scalar(db, "SELECT sum(count) FROM activity WHERE project = ?", own),
    )


def memory_ids(db: Database, scopes: list[int], state: State, type_: str, words: list[str]) -> list[str]:
    """Returns the memories in a state that hold all the words, newest first. The type may be `episode`."""
    kind, type_ = (Kind.EPISODE, "") if type_ == Kind.EPISODE else (Kind.MEMORY, type_)
    wording = "title || ' ' || text || ' ' || triggers || id" if words else "''"
    query = f"""SELECT id, {wording} FROM records INDEXED BY records_by_kind WHERE kind = ?
        AND project {IN_LIST} AND state = ? AND ? IN ('', type) ORDER BY time DESC, seq DESC"""
    found = db.execute(query, (kind, json.dumps(scopes), state, type_)).fetchall()
    for word in map(folded, words):
        found = [row for row in found if word in folded(row[1])]
    return [row[0] for row in found]


def redacted_texts(db: Database, scopes: list[int]) -> Iterator[tuple[str, str]]:
    """Yields the id and the text of what lost a secret, newest first. What is derived only quotes those."""
    query = f"""SELECT id, text FROM records INDEXED BY redacted_records WHERE instr(text, '[REDACTED:')
        AND project {IN_LIST} AND NOT EXISTS (SELECT 1 FROM sources WHERE record = id AND founding)
        ORDER BY time DESC"""
    return ((record_id, text) for record_id, text in db.execute(query, (json.dumps(scopes),)))


def files_of(db: Database, seqs: list[int]) -> Iterator[sqlite3.Row]:
    """Yields each file that these records name, with the record's tool, type, outcome, session and root."""
    query = f"""SELECT file.value AS file, tool, r.type, outcome, session, s.root
        FROM records r LEFT JOIN sessions s ON s.id = session, json_each(r.files) file WHERE seq {IN_LIST}"""
    return db.execute(query, (json.dumps(seqs),))


def documents_in(db: Database, scopes: list[int]) -> list[ListedDocument]:
    query = f"""SELECT path, p.name AS project, problem,
        (SELECT count(*) FROM sections WHERE document = d.id) AS sections
        FROM documents d JOIN projects p ON p.id = d.project WHERE d.project {IN_LIST} ORDER BY path"""
    return select(db, ListedDocument, query, json.dumps(scopes))


def sections_in(db: Database, path: str) -> list[Record]:
    query = """SELECT r.seq FROM documents d CROSS JOIN sections s ON s.document = d.id
        CROSS JOIN records r ON r.id = s.record WHERE d.path = ? ORDER BY s.position"""  # in this order
    found = records_by_seq(db, seqs := first_column(db, query, path))
    return [found[seq] for seq in seqs]
