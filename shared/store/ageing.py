"""Finding the records that may be archived or pruned. A `project` of None stands for all."""

from .columns import StoredRecord
from .database import Database, first_column, scalar
from .records import IN_PROJECT, stored_where

_UNPROTECTED = "NOT lasting AND NOT pinned"
_OBSERVATION = "kind = 'observation' AND state = 'current'"
_BACKS_A_MEMORY = """EXISTS (SELECT 1 FROM sources s JOIN records memory ON memory.id = s.record
    WHERE s.source = records.id AND +memory.kind = 'memory' AND memory.state = 'current')"""
# A turn such as "ok 3" is short, and yet its stretch's decision rests on it.
_BEARS_AN_OUTCOME = """EXISTS (SELECT 1 FROM stretch_turns WHERE record = records.id
    AND (weight >= 0.3 OR record = stretch OR part IN ('refusal', 'acceptance')))"""


def fading_or_expired(db: Database, project: int | None, now: float) -> list[StoredRecord]:
    condition = f"""kind = 'memory' AND state IN ('current', 'candidate') AND {IN_PROJECT}
        AND (expires_at <= :now OR {_UNPROTECTED})"""
    return stored_where(db, condition, project=project, now=now)


def unimportant_observations(db: Database, project: int | None, used_before: float) -> list[str]:
    """Returns the ids of those that nothing protects, and that no current memory has as a source."""
    rows = db.execute(
        f"""SELECT id FROM records INDEXED BY unimportant_observations WHERE {_OBSERVATION}
        AND importance < 0.5 AND used_at < :before AND {IN_PROJECT}
        AND {_UNPROTECTED} AND NOT {_BACKS_A_MEMORY} AND NOT {_BEARS_AN_OUTCOME}""",
        {"project": project, "before": used_before},
    )
    return [record_id for (record_id,) in rows]


def observations_beyond(db: Database, chars: float) -> list[str]:
    """Returns the ids of the least valuable observations, without which the rest fit in `chars`."""
    excess = scalar(db, f"SELECT sum(chars) FROM records WHERE {_OBSERVATION}") - chars
    query = f"""SELECT id FROM (SELECT id, sum(chars) OVER (ORDER BY {_BACKS_A_MEMORY}, importance, time
        ROWS UNBOUNDED PRECEDING) - chars AS freed FROM records WHERE {_OBSERVATION} AND {_UNPROTECTED})
        WHERE freed < ?"""
    return first_column(db, query, excess) if excess > 0 else []


def archived_before(db: Database, project: int | None, before: float, limit: int) -> list[StoredRecord]:
    condition = f"state = 'archived' AND state_at < :before AND {IN_PROJECT} LIMIT :limit"
    return stored_where(db, condition, project=project, before=before, limit=limit)
