"""What the store needs of SQLite."""

import sqlite3
import sys
from contextlib import closing, suppress
from functools import cache

from ..model.errors import AfterwordError

OLDEST_SQLITE = (3, 35)


def require_sqlite() -> None:
    """Refuses a SQLite that lacks RETURNING, ON CONFLICT without a target, or the JSON functions."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found = f"SQLite {sqlite3.sqlite_version}"
    elif not _has_json():
        found = "a SQLite that was built without them"
    else:
        return
    raise AfterwordError(
        f"Afterword needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, with its JSON functions, but "
        f"{sys.executable} uses {found}. Install Afterword with a Python that brings its own SQLite, "
        "such as uv's (`uv python install 3.12`) or conda-forge's."
    )


@cache
def _has_json() -> bool:
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(":memory:")) as db:
        return bool(db.execute("SELECT json_valid('[]')").fetchone()[0])
    return False
