"""What `status` needs of the store. Other machines get it from the query worker."""

import time
from typing import Any

from ..model.stages import Stage
from ..rescrub.progress import Rules, rescrub_report
from ..store import schedule
from ..store.database import Database, scalar
from ..store.pauses import pauses_in_force
from ..store.transcripts import count_due

Fields = dict[str, Any]


def store_report(db: Database, author: str | None, *, counts: bool, rules: Rules | None = None) -> Fields:
    """`queues` holds each stage's backlog, and the seconds that its oldest item has waited."""
    transcripts_due = count_due(db)
    queues = {
        Stage.INDEX: db.execute("SELECT count(*), min(queued_at) FROM index_queue").fetchone(),
        Stage.EMBED: db.execute("SELECT count(*), min(queued_at) FROM embed_queue").fetchone(),
        Stage.CONSOLIDATE: schedule.backlog(db),
    }
    latest = db.execute("SELECT reason FROM set_aside ORDER BY rowid DESC LIMIT 1").fetchone()
    return {
        "transcripts_due": transcripts_due,
        "queues": {
            stage: (waiting, time.time() - since if since else 0)
            for stage, (waiting, since) in queues.items()
        },
        "pauses": list(map(vars, pauses_in_force(db, author))),
        "set_aside": scalar(db, "SELECT count(*) FROM set_aside"),
        "last_set_aside": latest and latest[0],
        "rescrub": rescrub_report(db, rules),
    } | (_counts(db) if counts else {})


def _counts(db: Database) -> Fields:
    by_kind: dict[str, int] = dict(
        db.execute("SELECT kind, count(*) FROM records WHERE state = 'current' GROUP BY kind").fetchall()
    )
    total = sum(by_kind.values())
    queued = scalar(
        db, "SELECT count(DISTINCT seq) FROM index_queue JOIN records USING (seq) WHERE state = 'current'"
    )
    return {
        "records": {"total": total} | by_kind,
        "indexes": {"keyword": total - queued, "vector": scalar(db, "SELECT count(*) FROM pieces")},
    }
