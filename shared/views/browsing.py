"""What the web UI lists. Each query reads a page's worth through an index, however large the store."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ...config.settings import Settings
from ..learning import retention
from ..model.errors import NotFound
from ..model.records import FIX, Kind, State
from ..scrub import MARKER
from ..store.database import Database, scalar
from ..store.memories import DAY
from ..store.projects import GENERAL_ID, sessions_named
from ..store.records import rows_by_seq, rows_where, to_record
from ..store.serves import injections_of
from ..store.vitality import fades, vitality

Fields = dict[str, Any]

PAGE = 30
TIMELINE_PAGE = 150
ACTIVE_DAYS = 365
SHOWN_CHARS = 4_000  # of each record in a timeline
CURVE_DAYS = 365
_VISIBLE = "project IN (SELECT value FROM json_each(?))"


def project_names(db: Database) -> list[str]:
    """Those that hold anything, the last active first."""
    rows = db.execute(
        f"""SELECT name FROM projects p
        WHERE owner IS NULL AND (id = {GENERAL_ID} OR EXISTS
        (SELECT 1 FROM records WHERE project IN (SELECT id FROM scopes WHERE project = p.id)))
        ORDER BY id = {GENERAL_ID}, (SELECT max(active_at) FROM sessions WHERE project = p.id) DESC, name"""
    )
    return [name for (name,) in rows]


def overview(db: Database, projects: list[int]) -> Fields:
    listed, own = json.dumps(projects), projects[-1]
    last_hour = scalar(db, "SELECT max(hour) FROM activity WHERE project = ? AND count", own)
    days = db.execute(
        """SELECT date(hour * 3600, 'unixepoch', 'localtime'), sum(count) FROM activity
        WHERE project = ? AND hour > ? AND count GROUP BY 1""",
        (own, last_hour - 24 * ACTIVE_DAYS),
    )
    current = f"SELECT count(*) FROM records WHERE kind = 'memory' AND {_VISIBLE} AND state = 'current'"
    return {
        "days": dict(days.fetchall()),
        "memories": scalar(db, current, listed),
        "sessions": scalar(db, "SELECT count(*) FROM sessions WHERE project = ? AND active_at", own),
        "observations": scalar(db, "SELECT sum(count) FROM activity WHERE project = ?", own),
    }


def memories(db: Database, projects: list[int], wanted: Fields, settings: Settings) -> Fields:
    """Newest first. `wanted` has a state and a page, and may have a type and a tier."""
    rows = db.execute(
        f"""SELECT seq, id, kind, type, lasting, pinned, used_at FROM records INDEXED BY records_by_kind
        WHERE kind = 'memory' AND {_VISIBLE} AND state = ? AND ? IN ('', type)
        ORDER BY time DESC, seq DESC""",
        (json.dumps(projects), wanted["state"], wanted["type"]),
    )
    tiers = ((row["seq"], _tier(db, row, settings)) for row in rows)
    page = _page((each for each in tiers if wanted["tier"] in ("", each[1])), wanted["page"])
    found = {row["seq"]: to_record(row).to_dict() for row in rows_by_seq(db, dict(page["rows"]))}
    return page | {"rows": [found[seq] | {"tier": tier} for seq, tier in page["rows"]]}


def life_of(db: Database, record_id: str, settings: Settings) -> Fields:
    """Its retention from its last use on, if nothing recalls it, and where it was served."""
    row = db.execute("SELECT * FROM records WHERE id = ?", (record_id,)).fetchone()
    days = (
        range(0, max(CURVE_DAYS, int((time.time() - row["used_at"]) / DAY) + 30) + 1, 5) if fades(row) else ()
    )
    moments = [row["used_at"] + day * DAY for day in days]
    served = db.execute(
        """SELECT i.time, channel, s.name AS session, agent, p.name AS project FROM serves
        JOIN injections i ON i.id = injection JOIN sessions s ON s.id = i.session
        JOIN projects p ON p.id = s.project WHERE record = ? ORDER BY i.time DESC LIMIT ?""",
        (record_id, PAGE),
    )
    return {
        "curve": [[at, vitality(db, row, at, settings)[1]] for at in moments],
        "thresholds": {"hot": settings.hot_from, "warm": settings.warm_from, "cold": settings.cold_from},
        "served": [dict(each) for each in served],
    }


def sessions(db: Database, project: int, page: int) -> Fields:
    rows = db.execute(
        """SELECT id, name, agent, author, active_at, ended_at FROM sessions s INDEXED BY sessions_by_activity
        WHERE project = ? AND active_at AND EXISTS (SELECT 1 FROM records WHERE session = s.id)
        ORDER BY active_at DESC""",
        (project,),
    )
    found = _page(iter(rows), page)
    return found | {"rows": [dict(row) | _about_session(db, row["id"]) for row in found["rows"]]}


def session(db: Database, projects: list[int], name: str, at: str, page: int) -> Fields:
    """The first page is the newest. `at` names a record of the session, whose page is shown instead."""
    anchor = db.execute("SELECT session, time FROM records WHERE id = ? AND session", (at,)).fetchone()
    if not (found := [anchor["session"]] if anchor else sessions_named(db, name, projects)):
        raise NotFound("This project has no session with that id. It may have been forgotten.")
    events_in = "records INDEXED BY records_by_session WHERE session = ? AND kind = 'observation'"
    if anchor:
        page = scalar(db, f"SELECT count(*) FROM {events_in} AND time > ?", *anchor) // TIMELINE_PAGE + 1
    newest = rows_where(
        db,
        f"""r.seq IN (SELECT seq FROM {events_in} ORDER BY time DESC, seq DESC LIMIT ? OFFSET ?)
        ORDER BY r.time DESC, r.seq DESC""",
        *(found[0], TIMELINE_PAGE + 1, (page - 1) * TIMELINE_PAGE),
    )
    rows, more = newest[:TIMELINE_PAGE][::-1], len(newest) > TIMELINE_PAGE
    since = rows[0]["time"] if more else 0
    following = f"SELECT min(time) FROM {events_in} AND time > ?"
    until = (rows and db.execute(following, (found[0], rows[-1]["time"])).fetchone()[0]) or float("inf")
    injections = [
        vars(each)
        | {
            "records": _briefly(
                db, projects, "id IN (SELECT value FROM json_each(?))", json.dumps(each.records)
            )
        }
        for each in injections_of(db, found[0])
        if since <= each.time < until
    ]
    learned = "+kind = 'memory' AND id IN (SELECT record FROM sources WHERE source = ?)"
    events = [
        to_record(row).to_dict()
        | {
            "at": row["time"],
            "text": row["text"][:SHOWN_CHARS],
            "memories": _briefly(db, projects, learned, row["id"]),
        }
        for row in rows
    ]
    about = dict(
        db.execute("SELECT name, agent, active_at, ended_at FROM sessions WHERE id = ?", found[:1]).fetchone()
    )
    return (
        about
        | _about_session(db, found[0])
        | {"rows": events, "injections": injections, "more": more, "page": page}
    )


def sections(db: Database, path: str) -> list[Fields]:
    rows = db.execute(
        """SELECT r.id, r.title, r.text FROM documents d CROSS JOIN sections s ON s.document = d.id
        CROSS JOIN records r ON r.id = s.record WHERE d.path = ? ORDER BY s.position""",  # in this order
        (path,),
    )
    return [dict(row) for row in rows]


def redactions(db: Database, projects: list[int]) -> dict[str, int]:
    """By kind, in what was captured or saved. What is derived only quotes those."""
    rows = db.execute(
        f"""SELECT text FROM records INDEXED BY redacted_records WHERE instr(text, '[REDACTED:')
        AND {_VISIBLE} AND NOT EXISTS (SELECT 1 FROM sources WHERE record = id AND founding)""",
        (json.dumps(projects),),
    )
    return dict(Counter(kind for (text,) in rows for kind in MARKER.findall(text)).most_common())


def changes(db: Database, projects: list[int], page: int) -> Fields:
    """Newest first. A forgotten memory has no project any more, so its entries show in each."""
    rows = db.execute(
        f"""SELECT a.time, a.record, a.action, a.cause, a.other, r.title FROM audit a
        LEFT JOIN records r ON r.id = a.record WHERE r.id IS NULL OR r.{_VISIBLE} ORDER BY a.id DESC""",
        (json.dumps(projects),),
    )
    return _page(map(dict, rows), page)


def _page(rows: Iterator[Any], number: int) -> Fields:
    found = list(islice(rows, (number - 1) * PAGE, number * PAGE + 1))
    return {"rows": found[:PAGE], "more": len(found) > PAGE}


def _tier(db: Database, row: sqlite3.Row, settings: Settings) -> str:
    return retention.tier(vitality(db, row, time.time(), settings)[1], settings)


def _briefly(db: Database, projects: list[int], condition: str, parameter: str) -> list[Fields]:
    """Not those that are someone else's personal ones."""
    rows = db.execute(
        f"""SELECT id, type, title FROM records WHERE {condition}
        AND (+{_VISIBLE} OR (SELECT owner IS NULL FROM projects p WHERE p.id = project))""",
        (parameter, json.dumps(projects)),
    )
    return [dict(row) for row in rows]


def _about_session(db: Database, session_id: int) -> Fields:
    rows = db.execute(
        """SELECT kind, outcome,
        CASE WHEN kind = 'episode' OR type = 'prompt' THEN title END AS title,
        CASE WHEN outcome = 'failure' THEN EXISTS (
            SELECT 1 FROM sources CROSS JOIN records f ON f.id = record WHERE source = r.id AND f.type = ?
        ) END AS fixed
        FROM records r INDEXED BY records_by_session WHERE session = ? AND state != ? ORDER BY time""",
        (FIX, session_id, State.SUPERSEDED),
    ).fetchall()
    titles = [
        row["title"] for row in sorted(rows, key=lambda row: row["kind"] != Kind.EPISODE) if row["title"]
    ]
    observed = [row for row in rows if row["kind"] == Kind.OBSERVATION]
    return {
        "title": titles[0] if titles else "A session with no prompt",
        "events": len(observed),
        "failures": sum(row["outcome"] == "failure" for row in observed),
        "fixed": sum(bool(row["fixed"]) for row in observed),
    }
