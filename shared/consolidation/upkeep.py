"""Automatic forgetting, which only archives unless pruning is switched on, and staleness."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ..learning import retention
from ..learning.checkout import present_in
from ..model.records import State
from ..store import memories
from ..store.database import scalar, transaction
from ..store.memories import DAY
from ..store.projects import checkouts
from ..store.records import delete_record, set_state
from ..store.vitality import vitality
from .context import Run
from .faults import try_alone

_PER_TRANSACTION = 200  # so that capture never waits long for the store
_IN_PROJECT = "(:project IS NULL OR project IN (SELECT id FROM scopes WHERE project = :project))"
_UNPROTECTED = "NOT lasting AND NOT pinned"
_BACKS_A_MEMORY = """EXISTS (SELECT 1 FROM sources s JOIN records memory ON memory.id = s.record
    WHERE s.source = records.id AND +memory.kind = 'memory' AND memory.state = 'current')"""


def fade_memories(run: Run, project: int | None) -> None:
    db, settings = run.db, run.settings
    with transaction(db):
        rows = db.execute(
            f"""SELECT id, kind, type, lasting, pinned, used_at, expires_at FROM records
            WHERE kind = 'memory' AND state IN ('current', 'candidate') AND {_IN_PROJECT}
            AND (expires_at <= :now OR {_UNPROTECTED})""",
            {"project": project, "now": run.aged_to},
        )
        for row in rows.fetchall():
            retained = vitality(db, row, run.aged_to, settings)[1]
            if row["expires_at"] and row["expires_at"] <= run.aged_to:
                memories.change_state(db, row["id"], State.ARCHIVED, "it expired", run.archived_at)
                run.done["expired"] += 1
            elif retention.tier(retained, settings) == retention.EVICTABLE:
                memories.change_state(
                    db, row["id"], State.ARCHIVED, f"its retention fell to {retained:.2f}", run.archived_at
                )
                run.done["faded"] += 1


def archive_observations(run: Run, project: int | None) -> None:
    db, settings = run.db, run.settings
    old = db.execute(
        f"""SELECT id FROM records INDEXED BY unimportant_observations WHERE kind = 'observation'
        AND state = 'current' AND importance < 0.5 AND used_at < :before
        AND {_IN_PROJECT} AND {_UNPROTECTED} AND NOT {_BACKS_A_MEMORY}""",
        {"project": project, "before": run.aged_to - settings.archive_after_days * DAY},
    )
    _archive(run, (record_id for (record_id,) in old.fetchall()))
    if settings.size_budget_mb is None or project is not None:  # the budget is the whole store's
        return
    held = scalar(db, "SELECT sum(chars) FROM records WHERE kind = 'observation' AND state = 'current'")
    excess, chosen = held - settings.size_budget_mb * 1e6, []
    if excess > 0:
        least_first = db.execute(
            f"""SELECT id, chars FROM records WHERE kind = 'observation' AND state = 'current'
            AND {_UNPROTECTED} ORDER BY {_BACKS_A_MEMORY}, importance, time"""
        )
        for record_id, chars in least_first.fetchall():
            if excess <= 0:
                break
            chosen.append(record_id)
            excess -= chars
    _archive(run, chosen)


def prune(run: Run, project: int | None) -> None:
    if not run.settings.prune_archived:
        return
    query = f"""SELECT id, kind FROM records WHERE state = 'archived' AND state_at < :before AND {_IN_PROJECT}
        LIMIT {_PER_TRANSACTION}"""
    bounds = {"project": project, "before": run.aged_to - run.settings.prune_after_days * DAY}
    while True:
        with transaction(run.db):
            if not (rows := run.db.execute(query, bounds).fetchall()):
                return
            for record_id, kind in rows:
                if kind == "memory":
                    memories.audit(run.db, record_id, "pruned", "it was archived for too long")
                run.db.execute("DELETE FROM habits WHERE what = 'routine' AND instr(detail, ?)", (record_id,))
                run.db.execute("DELETE FROM sources WHERE source = ?", (record_id,))
                delete_record(run.db, record_id)
        run.done["pruned"] += len(rows)
        run.progress()


def check_staleness(run: Run, project: int | None, *, only_new: bool = False) -> None:
    """A memory is stale when all that it was once seen to be tied to is gone from every checkout."""
    db = run.db
    tied: defaultdict[int, set[str]] = defaultdict(set)
    for each, anchor in db.execute(
        f"""SELECT project, anchor FROM anchors JOIN records ON id = record
        WHERE state = 'current' AND {_IN_PROJECT} AND (unweighed OR NOT :only_new)""",
        {"project": project, "only_new": only_new},
    ).fetchall():
        tied[each].add(anchor)
    for each, anchors in tied.items():
        try_alone(run, f"the checkout of project {each}", partial(_look_for, run, each, anchors, only_new))


def _look_for(run: Run, project: int, anchors: set[str], only_new: bool) -> None:
    views = [present_in(Path(root), anchors, run.progress) for root in checkouts(run.db, project)]
    if known := [view for view in views if view is not None]:
        with transaction(run.db):
            _mark(run, project, anchors, set().union(*known), only_new)


def _mark(run: Run, project: int, sought: set[str], present: set[str], only_new: bool) -> None:
    db = run.db
    rows = db.execute(
        """SELECT id, stale, anchor, seen FROM anchors JOIN records ON id = record
        WHERE state = 'current' AND project = ? AND (unweighed OR NOT ?)""",
        (project, only_new),
    ).fetchall()
    written_meanwhile = {row["id"] for row in rows if row["anchor"] not in sought}
    rows = [row for row in rows if row["id"] not in written_meanwhile]
    appeared = [(row["id"], row["anchor"]) for row in rows if row["anchor"] in present and not row["seen"]]
    db.executemany("UPDATE anchors SET seen = 1 WHERE record = ? AND anchor = ?", appeared)
    held = {row["id"] for row in rows if row["anchor"] in present}
    stale = {row["id"] for row in rows if row["seen"]} - held
    for record_id, was_stale in {(row["id"], row["stale"]) for row in rows}:
        if (is_stale := record_id in stale) != was_stale:
            db.execute("UPDATE records SET stale = ? WHERE id = ?", (is_stale, record_id))
            change = (
                ("stale", "its files and symbols left the checkout")
                if is_stale
                else ("fresh", "they are back")
            )
            memories.audit(db, record_id, *change)
            run.done[change[0]] += 1


def _archive(run: Run, ids: Iterable[str]) -> None:
    waiting = list(ids)
    for start in range(0, len(waiting), _PER_TRANSACTION):
        with transaction(run.db):
            for record_id in waiting[start : start + _PER_TRANSACTION]:
                run.done["archived"] += set_state(run.db, record_id, State.ARCHIVED, run.archived_at)
        run.progress()
