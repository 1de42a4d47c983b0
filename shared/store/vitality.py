"""How far a stored memory has faded."""

import sqlite3

from ..model.records import Kind


def fades(row: sqlite3.Row) -> bool:
    return row["kind"] == Kind.MEMORY and not (row["lasting"] or row["pinned"])
