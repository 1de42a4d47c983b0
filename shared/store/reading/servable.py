"""Reading what a hook may serve, and what tells whether a context has it already."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from ...model.memory_types import RULE_TYPES, STATEMENT_TYPES
from ...model.records import GOAL, Kind
from ...model.stance import READ_CHARS, Gist
from ..database import IN_LIST, Database, scalar
from ..records import last_removal
from .tracked import TrackedRecord, tracked_where

# Saved notes may be thousands, so they come after what was picked out of a person's turns.
_WEIGHTIEST = f"""pinned DESC, type IN {RULE_TYPES} DESC, origin IS 'stated' DESC, lasting DESC, count DESC,
    time DESC"""
PROMISE = "importance * count"  # of a candidate: how likely it is to last, and how often it was said


def weightiest_memories(
    db: Database,
    scopes: list[int],
    limit: int,
    types: tuple[str, ...] | None,
    *,
    since: float,
    wanted: Callable[[Gist], bool],
) -> list[TrackedRecord]:
    """Returns current memories that were stored or restated since then: the pinned, and those of `types`.

    The limit counts those that are not `wanted` too.
    """
    query = f"""SELECT seq, type, substr(text, 1, {READ_CHARS}), outcome, origin, pinned, triggers
        FROM records WHERE seq IN (SELECT seq FROM records WHERE kind = 'memory' AND project {IN_LIST}
        AND state = 'current' AND max(stored_at, stated_at) > ? AND (? OR pinned OR type {IN_LIST})
        ORDER BY {_WEIGHTIEST} LIMIT ?)"""
    rows = db.execute(query, (json.dumps(scopes), since, types is None, json.dumps(types or ()), limit))
    seqs = [
        seq
        for seq, type_, text, outcome, origin, pinned, triggers in rows
        if wanted(Gist(Kind.MEMORY, type_, text, outcome, origin, bool(pinned), json.loads(triggers)))
    ]
    return tracked_where(db, f"r.seq {IN_LIST} ORDER BY r.time DESC", json.dumps(seqs))


def statement_marks(db: Database, scopes: list[int], memories: int, candidates: int) -> list[tuple[Any, ...]]:
    """Returns the weightiest statements and a person's best candidates: each one's `seq`, and its marks."""
    select = f"""SELECT seq, state, origin, triggers, pinned, stale, expires_at FROM records
        WHERE kind = 'memory' AND project {IN_LIST}"""
    query = f"""SELECT * FROM ({select} AND state = 'current' AND type IN {STATEMENT_TYPES}
        ORDER BY {_WEIGHTIEST} LIMIT ?)
        UNION ALL SELECT * FROM ({select} AND state = 'candidate' AND origin = 'stated' AND importance > 0
        ORDER BY {PROMISE} DESC LIMIT ?)"""
    within = json.dumps(scopes)
    return [row[:] for row in db.execute(query, (within, memories, within, candidates))]


def count_candidates(db: Database, ids: Iterable[str]) -> int:
    query = f"SELECT count(*) FROM records WHERE id {IN_LIST} AND state = 'candidate'"
    return scalar(db, query, json.dumps(list(ids)))


def last_change(db: Database) -> tuple[int, int]:
    """Returns a value that differs once any memory has changed."""
    return scalar(db, "SELECT max(id) FROM audit"), last_removal(db)


def tellings_and_uses(db: Database, ids: Iterable[str]) -> dict[str, tuple[int, int]]:
    """Returns, for each memory, in how many sessions it was said and on how many days it was of use."""
    query = """SELECT value,
        (SELECT count(DISTINCT r.session) FROM sources s JOIN records r ON r.id = s.source
        WHERE s.record = ids.value), (SELECT count(*) FROM recalls WHERE record = ids.value)
        FROM json_each(?) ids"""
    return {record: (told, used) for record, told, used in db.execute(query, (json.dumps(list(ids)),))}


def triggered_memories(db: Database, scopes: list[int], fires: Callable[[str], bool]) -> list[TrackedRecord]:
    """Returns the current memories with a trigger that fires, the weightiest first."""
    query = f"""SELECT seq, triggers FROM records INDEXED BY records_with_triggers
        WHERE triggers != '[]' AND state = 'current' AND project {IN_LIST}"""
    rows = db.execute(query, (json.dumps(scopes),))
    seqs = [seq for seq, triggers in rows if any(map(fires, json.loads(triggers)))]
    condition = f"r.seq {IN_LIST} ORDER BY pinned DESC, lasting DESC, r.time DESC"
    return tracked_where(db, condition, json.dumps(seqs)) if seqs else []


def last_unobserved_episode(
    db: Database, project: int, author: str | None, besides: int | None, after: float
) -> TrackedRecord | None:
    """Returns the author's latest episode since then that alone tells of its work.

    An agent without hooks opens goals, and none of its prompts is seen. An import may bring only summaries.
    """
    condition = """r.kind = 'episode' AND r.project = ? AND r.time > ? AND r.state = 'current'
        AND r.session IS NOT ? AND s.author IS ? AND (r.type = ? OR r.session IS NULL) AND NOT EXISTS
        (SELECT 1 FROM records typed WHERE typed.session = r.session AND typed.type = 'prompt')
        ORDER BY r.time DESC LIMIT 1"""
    return next(iter(tracked_where(db, condition, project, after, besides or 0, author, GOAL)), None)


def episode_of(db: Database, session: int | None) -> TrackedRecord | None:
    condition = "r.id = (SELECT episode FROM sessions WHERE id = ?) AND r.state = 'current'"
    return next(iter(tracked_where(db, condition, session)), None)


def counts_by_type(db: Database, scopes: list[int]) -> list[tuple[str, str, int]]:
    """Returns each kind and type of current record but observations, with how many there are."""
    query = f"""SELECT kind, type, count(*) FROM records INDEXED BY records_by_kind
        WHERE kind IN ('memory', 'episode', 'document') AND project {IN_LIST} AND state = 'current'
        GROUP BY kind, type"""
    return [row[:] for row in db.execute(query, (json.dumps(scopes),))]


def any_has_type(db: Database, ids: Iterable[str], type_: str) -> bool:
    query = f"SELECT count(*) FROM records WHERE id {IN_LIST} AND type = ?"
    return bool(scalar(db, query, json.dumps(list(ids)), type_))


def count_prompts_between(db: Database, session: int | None, after: float, before: float) -> int:
    query = "SELECT count(*) FROM records WHERE session = ? AND time > ? AND time < ? AND type = 'prompt'"
    return scalar(db, query, session, after, before)


def has_source_in(db: Database, record_id: str, session: int, since: float) -> bool:
    query = """SELECT count(*) FROM sources s JOIN records r ON r.id = s.source
        WHERE s.record = ? AND r.session = ? AND r.time >= ?"""
    return bool(scalar(db, query, record_id, session, since))


def record_before(db: Database, turn: TrackedRecord) -> TrackedRecord | None:
    """Returns the observation that came just before a turn, in its session."""
    condition = """r.session = ? AND +r.kind = 'observation' AND r.state = 'current' AND r.time <= ?
        AND (r.time, r.seq) < (?, ?) ORDER BY r.time DESC, r.seq DESC LIMIT 1"""
    found = tracked_where(db, condition, turn.session_id, turn.seconds, turn.seconds, turn.seq)
    return next(iter(found), None)
