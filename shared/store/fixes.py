"""Finding fixes by their errors, and a project's history of failures, which is kept among its habits."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..model.memory_types import FIX
from ..model.records import Origin
from ..model.signatures import ANYWHERE, PLACE, Symptoms
from .columns import StoredRecord
from .database import IN_LIST, Database, first_column
from .records import stored_where

COMPANY, STUMBLE = "company", "stumble"  # kinds of habit
DIFFERENT_CAUSES = 3  # a line that is seen beside so many identifies none
DERIVED_AGAIN = "derived again"  # an action in the audit trail
_EARLIER_METHOD = "a failing command passed after a change"  # the cause of such a fix's creation
_NOT_DERIVED_AGAIN = f"""r.type = '{FIX}' AND EXISTS
    (SELECT 1 FROM audit WHERE record = r.id AND action = 'created' AND cause = '{_EARLIER_METHOD}')
    AND NOT EXISTS (SELECT 1 FROM audit WHERE record = r.id AND action = '{DERIVED_AGAIN}')"""

_MATCHING = f"""SELECT r.id, r.state, s.signature, min(wanted.key) AS specificity
    FROM json_each(:signatures) wanted JOIN signatures s ON s.signature = wanted.value
    JOIN records r ON r.id = s.record WHERE {{}} AND (:places IS NULL OR coalesce((
        SELECT max(signature IN (SELECT '{PLACE}' || value FROM json_each(:places))) FROM signatures
        WHERE record = r.id AND signature GLOB '{PLACE}*'), 1))
    GROUP BY r.id ORDER BY r.stale, specificity, r.importance * r.count DESC, r.time DESC"""


@dataclass(frozen=True)
class FixMatch:
    id: str
    state: str
    signature: str  # the most specific that it was found by


@dataclass(frozen=True)
class RepeatedFailure:
    record: str  # the latest
    sessions: int


def add_signatures(db: Database, fix: str, signatures: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO signatures VALUES (?, ?)", [(each, fix) for each in signatures])


def fixes_for(db: Database, symptoms: Symptoms, projects: list[int]) -> list[FixMatch]:
    """Returns the fixes for an error: the most specific first, then by worth and how often each worked."""
    condition = "r.project IN (SELECT value FROM json_each(:projects))"
    return _matching(db, symptoms, condition, projects=json.dumps(projects))


def fixes_from_anywhere(db: Database, symptoms: Symptoms, author: str | None) -> list[FixMatch]:
    """Returns the author's fixes, of any project, that are about the machine or a tool, if not edited."""
    condition = f"""coalesce(r.author, (SELECT author FROM sessions WHERE id = r.session)) IS :author
        AND EXISTS (SELECT 1 FROM signatures WHERE signature = '{ANYWHERE}' AND record = r.id)
        AND r.origin = '{Origin.OBSERVED}' AND NOT EXISTS (SELECT 1 FROM versions WHERE record = r.id)"""
    return _matching(db, symptoms, condition, author=author)


def _matching(db: Database, symptoms: Symptoms, condition: str, **values: object) -> list[FixMatch]:
    places = None if symptoms.places is None else json.dumps(symptoms.places)
    values |= {"signatures": json.dumps(symptoms.signatures), "places": places}
    rows = db.execute(_MATCHING.format(condition), values) if symptoms.signatures else ()
    return [FixMatch(row["id"], row["state"], row["signature"]) for row in rows]


def wrapping_in(db: Database, project: int) -> set[str]:
    """Returns the digests of the lines that a project's passing checks print, or many different failures."""
    query = """SELECT value FROM (SELECT value, json_extract(detail, '$.cause') AS cause FROM habits
        WHERE project = ? AND what = ?) GROUP BY value HAVING min(cause) = '' OR count(DISTINCT cause) >= ?"""
    return set(first_column(db, query, project, COMPANY, DIFFERENT_CAUSES))


def outdate_stumbles(db: Database, project: int, working: Collection[str], before: float) -> None:
    """Deletes the earlier stumbles over what has now worked."""
    db.execute(
        f"""DELETE FROM habits WHERE project = ? AND what = ?
        AND json_extract(detail, '$.outdated_by') {IN_LIST}
        AND (SELECT active_at FROM sessions WHERE id = session) < ?""",
        (project, STUMBLE, json.dumps(list(working)), before),
    )


def repeated_failures(db: Database, project: int, author: str | None, since: float) -> list[RepeatedFailure]:
    """Returns what failed the same way in several of the author's sessions, the commonest first."""
    query = """SELECT json_extract(detail, '$.record'), count(*), max(s.active_at) AS latest
        FROM habits h JOIN sessions s ON s.id = h.session WHERE h.project = ? AND what = ? AND s.author IS ?
        GROUP BY value HAVING count(*) > 1 AND latest > ? ORDER BY 2 DESC, latest DESC"""
    return [RepeatedFailure(*row[:2]) for row in db.execute(query, (project, STUMBLE, author, since))]


def fixes_of_the_earlier_method(db: Database) -> list[StoredRecord]:
    return stored_where(db, f"r.kind = 'memory' AND {_NOT_DERIVED_AGAIN} ORDER BY r.session")


def is_of_the_earlier_method(db: Database, record: str) -> bool:
    return bool(stored_where(db, f"r.id = ? AND {_NOT_DERIVED_AGAIN}", record))


def evidence_of_settled_fixes(db: Database) -> set[str]:
    """Returns the failures and passes of the earlier method's fixes that were forgotten or left alone."""
    query = """SELECT other FROM audit a WHERE action IN ('created', 'reinforced') AND other NOTNULL
        AND record IN (SELECT record FROM audit WHERE action = 'created' AND cause = ?)
        AND NOT (EXISTS (SELECT 1 FROM audit WHERE record = a.record AND action = ?)
        AND EXISTS (SELECT 1 FROM records WHERE id = a.record))"""
    return set(first_column(db, query, _EARLIER_METHOD, DERIVED_AGAIN))


def was_rated_by_hand(db: Database, fix: str) -> bool:
    return bool(first_column(db, "SELECT 1 FROM ratings WHERE record = ? AND NOT inferred", fix))


def sessions_learned_with_commands(db: Database) -> list[int]:
    """Returns the sessions that ran a command and were learned from, oldest first."""
    query = """SELECT id FROM sessions s WHERE (learned_to OR NOT unlearned) AND EXISTS
        (SELECT 1 FROM records WHERE session = s.id AND type = 'command') ORDER BY active_at"""
    return first_column(db, query)
