"""Reading what happened in some projects at some time, and to one file."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...model.memory_types import STATEMENT_TYPES
from ..database import IN_LIST, Database, first_column
from .tracked import TrackedRecord, tracked_where

# A call that has faded still tells whether a check passed. A turn that was put away is not quoted.
_OBSERVED = "r.session = ? AND +r.kind = 'observation' AND (r.state = 'current' OR r.tool IS NOT NULL)"
_CURRENT_MEMORY = f"""r.kind = 'memory' AND r.project {IN_LIST} AND r.state = 'current'
    AND coalesce(r.expires_at > ?, 1)"""


@dataclass(frozen=True)
class SessionFacts:
    name: str
    agent: str
    root: str | None
    branch: str | None


@dataclass(frozen=True)
class StoredEdit:
    """A file that a call changed, as the call spelled it."""

    record: str
    session: int
    time: float
    file: str
    root: str | None  # the session's


def facts_of_session(db: Database, session: int) -> SessionFacts:
    query = "SELECT name, agent, root, branch FROM sessions WHERE id = ?"
    return SessionFacts(*db.execute(query, (session,)).fetchone())


def last_activity(db: Database, scopes: list[int], before: float) -> float | None:
    """Returns the time of the latest observation, episode or memory before that one."""
    query = """SELECT max((SELECT max(time) FROM records WHERE kind = kinds.value AND project = scopes.value
        AND time < ?)) FROM json_each(?) scopes, json_each('["observation", "episode", "memory"]') kinds"""
    found: float | None = first_column(db, query, before, json.dumps(scopes))[0]
    return found


def sessions_between(db: Database, scopes: list[int], since: float, until: float) -> list[int]:
    """Returns the sessions that were active in this time, the last active first."""
    query = f"""SELECT session FROM records WHERE kind = 'observation' AND project {IN_LIST}
        AND time >= ? AND time < ? AND session IS NOT NULL GROUP BY session ORDER BY max(time) DESC"""
    return first_column(db, query, json.dumps(scopes), since, until)


def observations_before(db: Database, session: int, until: float) -> list[TrackedRecord]:
    """Returns a session's observations in the order that they happened."""
    return tracked_where(db, f"{_OBSERVED} AND r.time < ? ORDER BY r.time, r.seq", session, until)


def episodes_without_turns(
    db: Database, scopes: list[int], since: float, until: float
) -> list[TrackedRecord]:
    """Returns the episodes that no prompts lie behind: imported ones, and an unhooked agent's."""
    condition = f"""r.kind = 'episode' AND r.project {IN_LIST} AND r.time >= ? AND r.time < ?
        AND r.state = 'current' AND (r.type = 'goal' OR r.id IS NOT s.episode OR s.active_at IS NULL)
        AND NOT EXISTS (SELECT 1 FROM records WHERE session = r.session AND type = 'prompt')"""
    return tracked_where(db, condition, json.dumps(scopes), since, until)


def statements_between(db: Database, scopes: list[int], since: float, until: float) -> list[TrackedRecord]:
    """Returns the memories of this time that still hold, but for the lines of instruction files."""
    condition = f"""{_CURRENT_MEMORY} AND r.time >= ? AND r.time < ? AND r.type IN {STATEMENT_TYPES}
        AND json_extract(r.metadata, '$.in_files') IS NULL ORDER BY r.time DESC"""
    return tracked_where(db, condition, json.dumps(scopes), time.time(), since, until)


def edits_of_namesakes(db: Database, scopes: list[int], name: str) -> list[StoredEdit]:
    """Returns the edits of every file whose path ends in this name, newest first."""
    query = f"""SELECT r.id, r.session, r.time, file.value, s.root
        FROM sessions s CROSS JOIN records r INDEXED BY edits_by_session ON r.session = s.id,
        json_each(r.files) file
        WHERE s.project {IN_LIST} AND r.type = 'file_edit' AND r.outcome = 'success' AND r.state = 'current'
        AND substr(file.value, -length(?2)) = ?2 ORDER BY r.time DESC"""
    return [StoredEdit(*row) for row in db.execute(query, (json.dumps(scopes), name))]


def committed_namesakes(db: Database, scopes: list[int], name: str) -> list[str]:
    """Returns the paths with this name that commits have changed."""
    query = f"""SELECT DISTINCT path FROM commit_files f CROSS JOIN records r ON r.id = f.record
        WHERE +r.project {IN_LIST} AND (path = ?2 OR substr(path, -length(?2) - 1) = '/' || ?2)"""
    return first_column(db, query, json.dumps(scopes), name)


def taken_over_after(db: Database, scopes: list[int], path: str, own: Mapping[str, float]) -> float:
    """Returns when another file last moved away from a path that this one came to have, or else 0.

    `own` has this file's paths, each with the time until which it had it.
    """
    within = f"CROSS JOIN records r ON r.id = f.record WHERE +r.project {IN_LIST}"
    query = f"""SELECT max(r.time) FROM commit_files f {within} AND earlier_path = ? AND path NOT {IN_LIST}
        AND r.time < (SELECT max(r.time) FROM commit_files f {within} AND path = ? AND r.time <= ?)"""
    projects, paths = json.dumps(scopes), json.dumps(list(own))
    return float(first_column(db, query, projects, path, paths, projects, path, own[path])[0] or 0)


def memories_naming(
    db: Database, scopes: list[int], names: Iterable[str], types: Iterable[str] = (), limit: int = -1
) -> list[TrackedRecord]:
    """Returns the memories that hold one of these file names anywhere, newest first, of any type or these."""
    wanted = json.dumps(list(types))
    condition = f"""{_CURRENT_MEMORY} AND (? = '[]' OR r.type {IN_LIST}) AND EXISTS (SELECT 1
        FROM json_each(?) name WHERE instr(r.text || r.files || r.triggers, name.value))
        ORDER BY r.time DESC LIMIT ?"""
    parameters = (json.dumps(scopes), time.time(), wanted, wanted, json.dumps(list(names)), limit)
    return tracked_where(db, condition, *parameters)
