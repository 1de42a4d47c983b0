"""Reading the memories that may explain a file."""

import json

from ..database import IN_LIST, Database
from .tracked import TrackedRecord, tracked_where


def memories_naming(
    db: Database, scopes: list[int], types: tuple[str, ...], name: str, limit: int
) -> list[TrackedRecord]:
    """Returns the newest current memories of these types with a file whose path holds the name."""
    condition = f"""r.seq IN (SELECT seq FROM records INDEXED BY records_by_kind WHERE kind = 'memory'
        AND project {IN_LIST} AND state = 'current' AND type {IN_LIST} AND instr(files, ?)
        ORDER BY time DESC LIMIT ?)"""
    return tracked_where(db, condition, json.dumps(scopes), json.dumps(types), name, limit)
