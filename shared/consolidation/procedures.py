"""From commands to procedural memories: fixes, routines, and the counts behind a project's profile."""

import json
from collections import Counter
from collections.abc import Sequence

from ..learning.episodes import edited_files
from ..learning.fixes import Fix, failed, fixes_in, prevailing, purpose_of, routines_in, same_fix, signatures
from ..learning.fixes.routines import routine_wording
from ..memory.forgetting.refounding import FIX_TRIGGERS, tie_to_files
from ..model import identity
from ..model.records import FIX, WORKFLOW, Origin, Record, State
from ..store import memories
from ..store.database import Database, scalar, transaction
from ..store.records import get_record
from .context import Run

RECURRING_SESSIONS = 3


def learn_fixes(run: Run, project: int, session: Sequence[Record], new: set[str]) -> None:
    fixes = fixes_in(session)
    errors = [signatures(each.text) for each in session if each.id in new and each.command and failed(each)]
    with transaction(run.db):
        for marks in filter(None, errors):
            for fix_id, _ in memories.fixes_for(run.db, marks, [project]):
                if revive(run.db, fix_id, "its error occurred again", run.now):
                    run.done["revived"] += 1
        for fix in fixes:
            _add_fix(run, project, fix)


def revive(db: Database, record_id: str, cause: str, when: float) -> bool:
    """False unless it was a fix that had faded."""
    query = "SELECT count(*) FROM records WHERE id = ? AND type = ?"
    if not (scalar(db, query, record_id, FIX) and memories.has_faded(db, record_id)):
        return False
    memories.change_state(db, record_id, State.CURRENT, cause, when)
    memories.note_recall(db, record_id, when)
    return True


def count_habits(run: Run, project: int, session_id: int, session: Sequence[Record]) -> None:
    passed = (
        each.command for each in session if each.command and each.outcome == "success" and not failed(each)
    )
    counts = Counter(filter(None, map(purpose_of, passed)))
    counts.update({("file", file): count for file, count in edited_files(session).items()})
    rows = [(what, value, count, "{}") for (what, value), count in counts.items()]
    for routine in routines_in(session):
        detail = {
            "steps": routine.steps,
            "triggers": routine.triggers,
            "sources": [s.id for s in routine.sources],
        }
        rows.append(("routine", routine.key, 1, json.dumps(detail)))
    run.db.execute("DELETE FROM habits WHERE session = ?", (session_id,))
    run.db.executemany(
        "INSERT INTO habits VALUES (?, ?, ?, ?, ?, ?)", [(project, session_id, *row) for row in rows]
    )


def learn_routines(run: Run, project: int, project_name: str) -> None:
    db = run.db
    with transaction(db):
        recurring = db.execute(
            """SELECT value, count(*) FROM habits WHERE project = ? AND what = 'routine'
            GROUP BY value HAVING count(*) >= ?""",
            (project, RECURRING_SESSIONS),
        )
        sessions = dict(recurring.fetchall())
        for key in prevailing(sessions):
            record_id = identity.record_id("routine", project_name, key)
            if memories.claim(db, identity.digest(record_id), project, record_id):
                _add_routine(run, project, record_id, key, sessions[key])
            elif 0 < scalar(db, "SELECT count FROM records WHERE id = ?", record_id) < sessions[key]:
                memories.reinforce(db, record_id, "it was run again", None, run.now, lasting=False)
                memories.change_state(db, record_id, State.CURRENT, "it was run again", run.now)
                db.execute("UPDATE records SET count = ? WHERE id = ?", (sessions[key], record_id))


def _add_routine(run: Run, project: int, record_id: str, key: str, sessions: int) -> None:
    latest = run.db.execute(
        "SELECT detail FROM habits WHERE project = ? AND what = 'routine' AND value = ? ORDER BY rowid DESC",
        (project, key),
    )
    detail = json.loads(latest.fetchone()[0])
    memories.add_memory(
        run.db,
        record_id,
        f"run in {sessions} sessions",
        [get_record(run.db, source) for source in detail["sources"]],
        project=project,
        type=WORKFLOW,
        origin=Origin.OBSERVED,
        count=sessions,
        triggers=detail["triggers"],
        **routine_wording(detail["steps"]),
    )
    run.done["workflows"] += 1


def _add_fix(run: Run, project: int, fix: Fix) -> None:
    db, sources = run.db, [fix.failure, *fix.changes, fix.evidence]
    record_id = identity.record_id("fix", fix.failure.id, fix.signatures[0])
    key = identity.digest(record_id)
    # In any project, since its session may have been moved after the fix was learned or forgotten.
    if scalar(db, "SELECT count(*) FROM identities WHERE key = ?", key) or not memories.still_stored(
        db, sources
    ):
        return
    memories.claim(db, key, project, record_id)
    known = (get_record(db, each) for each, _ in memories.fixes_for(db, list(fix.signatures), [project]))
    if same := next((each for each in known if same_fix(each.text, fix.text)), None):
        record_id = same.id
        memories.add_sources(db, same.id, sources, founding=False)
        memories.reinforce(db, same.id, "it worked again", fix.evidence.id, run.now, lasting=False)
        memories.set_triggers(db, same.id, dict.fromkeys([*same.triggers, *fix.triggers][:FIX_TRIGGERS]))
        run.done["reinforced"] += 1
    else:
        what = {
            "type": FIX,
            "origin": Origin.OBSERVED,
            "title": fix.title,
            "text": fix.text,
            "files": list(fix.files),
        }
        memories.add_memory(
            db, record_id, "a failing command passed after a change", sources, project=project, **what
        )
        tie_to_files(db, record_id)
        run.done["fixes"] += 1
    db.executemany(
        "INSERT OR IGNORE INTO signatures VALUES (?, ?)", [(each, record_id) for each in fix.signatures]
    )
