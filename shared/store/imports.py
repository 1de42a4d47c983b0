"""The note that an import is under way. Its sessions come newest first, which other work must allow for."""

from .database import Database, delete_meta, scalar, set_meta

_SILENCE_SECONDS = 3_600  # an import that was cut short has this long to be run again
_LAST_BATCH, _SESSIONS_BEFORE = "import_batch_at", "sessions_before_import"  # in `meta`

# A condition, which holds while an import is under way.
IS_IMPORTING = f"""EXISTS (SELECT 1 FROM meta WHERE key = '{_LAST_BATCH}'
    AND strftime('%s', 'now') - value BETWEEN 0 AND {_SILENCE_SECONDS})"""
# An expression for the highest id that a session had before the import began, or NULL without an import.
LAST_EARLIER_SESSION = (
    f"(SELECT CAST(value AS INTEGER) FROM meta WHERE key = '{_SESSIONS_BEFORE}' AND {IS_IMPORTING})"
)


def note_importing(db: Database) -> None:
    """Notes that a batch is about to be stored, and that more will follow."""
    if not scalar(db, f"SELECT {IS_IMPORTING}"):
        set_meta(db, _SESSIONS_BEFORE, str(scalar(db, "SELECT max(id) FROM sessions")))
    set_meta(db, _LAST_BATCH, str(scalar(db, "SELECT strftime('%s', 'now')")))


def note_import_ended(db: Database) -> None:
    delete_meta(db, _LAST_BATCH, _SESSIONS_BEFORE)


def count_sessions_as_earlier(db: Database) -> None:
    """Stops telling the sessions that the import has stored so far from those that were there before."""
    update = "UPDATE meta SET value = (SELECT coalesce(max(id), 0) FROM sessions) WHERE key = ?"
    db.execute(update, (_SESSIONS_BEFORE,))
