"""What the store can tell of a memory and of a project, beyond their records."""

import json
import time
from datetime import UTC, datetime
from typing import Any

from ...config.settings import Settings
from ..learning import retention
from ..model.records import Kind, Record, State
from ..store.authors import own_scopes
from ..store.database import Database
from ..store.ratings import ratings_of, tallies
from ..store.records import get_record
from ..store.serves import serves_of
from ..store.vitality import fades, vitality

PROFILE_FILES = 8
PROFILE_RULES = 10


def story_of(db: Database, record: Record, now: float, settings: Settings) -> dict[str, Any]:
    """Where a record came from and what happened to it."""
    versions = db.execute(
        "SELECT text, replaced_at FROM versions WHERE record = ? ORDER BY rowid", (record.id,)
    )
    replaced = db.execute("SELECT text, state_at FROM records WHERE replaced_by = ?", (record.id,))
    changes = db.execute(
        "SELECT time, action, cause, other FROM audit WHERE record = ? ORDER BY id", (record.id,)
    )
    sources = (get_record(db, source) for source in record.sources)
    story: dict[str, Any] = {
        "versions": [
            {"text": text, "replaced_at": _iso(at)}
            for text, at in sorted([*versions, *replaced], key=lambda v: v[1])
        ],
        "history": [dict(row) | {"time": _iso(row["time"])} for row in changes],
        "serves": serves_of(db, record.id),
        "ratings": [each | {"time": _iso(each["time"])} for each in ratings_of(db, record.id)],
        "usefulness": round(tallies(db, [record.id])[record.id].usefulness, 3),
        "learned_from": [
            {"id": s.id, "type": s.type, "title": s.title, "session": s.session} for s in sources
        ],
    }
    if record.kind is Kind.MEMORY:
        row = db.execute("SELECT * FROM records WHERE id = ?", (record.id,)).fetchone()
        strength, retained = vitality(db, row, now, settings)
        story |= {"strength": round(strength, 3), "retention": round(retained, 3), "fades": fades(row)}
        story["tier"] = retention.tier(retained, settings)
    return story


def awaiting_review(db: Database, projects: list[int], shown: slice) -> dict[str, Any]:
    rows = db.execute(
        """SELECT id, 'contradiction', other FROM conflicts JOIN records ON id = record WHERE {0}
        UNION ALL SELECT id, 'stale', NULL FROM records WHERE {0} AND state = 'current' AND stale
        UNION ALL SELECT id, 'borderline', NULL FROM records WHERE {0} AND state = :candidate""".format(
            "kind = 'memory' AND project IN (SELECT value FROM json_each(:projects))"
        ),
        {"projects": json.dumps(projects), "candidate": State.CANDIDATE},
    ).fetchall()
    items = [
        {
            "reason": why,
            "memory": get_record(db, one).to_dict(),
            "other": other and get_record(db, other).to_dict(),
        }
        for one, why, other in rows[shown]
    ]
    return {"items": items, "total": len(rows)}


def profile_of(db: Database, project: int, author: str | None) -> dict[str, Any]:
    """Made on demand from what consolidation counted, so it never quotes what was forgotten."""

    def usual(what: str, count: int) -> list[str]:
        rows = db.execute(
            """SELECT value FROM habits WHERE project = ? AND what = ? GROUP BY value
            ORDER BY count(*) DESC, sum(count) DESC LIMIT ?""",
            (project, what, count),
        )
        return [value for (value,) in rows]

    rules = db.execute(
        """SELECT id, text FROM records WHERE kind = 'memory' AND state = 'current'
        AND project IN (SELECT value FROM json_each(?))
        AND NOT stale AND coalesce(expires_at > ?, 1) AND (type IN ('rule', 'preference', 'note') OR pinned)
        ORDER BY pinned DESC, lasting DESC, count DESC, time DESC LIMIT ?""",
        (json.dumps(own_scopes(db, project, author)), time.time(), PROFILE_RULES),
    )
    commands = {what: found for what in ("test", "build", "lint", "format") if (found := usual(what, 2))}
    return {
        "commands": commands,
        "files": usual("file", PROFILE_FILES),
        "rules": [dict(row) for row in rules],
    }


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
