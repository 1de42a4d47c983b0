"""Takes a store through a rescrub, in batches that each commit how far they came.

The first pass applies the rules. The second removes the secrets that the first has found from the rows
that came before them. Until the end those secrets wait in `meta`, in the file that held them all along, so
that a rescrub which is cut short does not lose track of their quotations.
"""

import json
import sqlite3
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from ..model import identity
from ..scrub import Scrubber
from ..store.database import Database, get_meta, set_meta, transaction
from ..store.queues import queue_for_embedding
from ..store.schedule import RESCRUB_KEY
from .known import KnownSecrets, Secret
from .progress import Progress, Rules, begin
from .sweeper import Sweeper
from .tables import EDITS_OF

BATCH_ROWS = 200
BATCH_SECONDS = 0.2  # of scrubbing, which also bounds how long a batch holds the store's lock

# Prefixes of keys in `meta`.
_SECRET, _CHANGED = "rescrub secret ", "rescrub changed "
# Each step is a table, and whether the rules are applied to it.
_STEPS = [(table, by_rules) for by_rules in (True, False) for table in EDITS_OF]


class Passes:
    def __init__(self, db: Database, scrubber: Scrubber, known: Iterable[Secret] = ()) -> None:
        self._db, self._scrubber = db, scrubber
        self._began = get_meta(db, RESCRUB_KEY)
        self.progress = Progress.of(db) or Progress()
        found = [Secret(*json.loads(value)) for _, value in self._notes(_SECRET)]
        self._values = {secret.value for secret in found}
        self.known = KnownSecrets([*found, *known])

    @property
    def are_over(self) -> bool:
        return self.progress.step >= len(_STEPS)

    def is_current(self) -> bool:
        """False once the rules have changed again, and the rescrub has begun anew."""
        return get_meta(self._db, RESCRUB_KEY) == self._began

    def next_batch(self) -> None:
        db, progress = self._db, self.progress
        table, by_rules = _STEPS[progress.step]
        sweeper = Sweeper(self._scrubber if by_rules else None, self.known)
        select = f"SELECT rowid AS at, * FROM {table} WHERE rowid"
        rows = []
        if by_rules or self.known.all:
            rows = db.execute(f"{select} > ? ORDER BY rowid LIMIT ?", (progress.after, BATCH_ROWS)).fetchall()
        # Most rows stay as they are, and finding that out needs no lock.
        until, changing = time.monotonic() + BATCH_SECONDS, []
        for row in rows:
            if list(EDITS_OF[table](db, row, sweeper)):
                changing.append(row["at"])
            progress.after = row["at"]
            progress.checked += by_rules and table == "records"
            if time.monotonic() > until:
                break
        if not rows:
            progress.step, progress.after = progress.step + 1, 0
        with self._writing():
            for at in changing:
                for row in db.execute(f"{select} = ?", (at,)).fetchall():
                    self._change(table, row, sweeper)
            self._note_secrets(sweeper.found)
            if self.is_current():
                progress.total = max(progress.total, progress.checked)
                progress.save(db)

    def finish(self) -> None:
        """Drops the vectors of the old wordings, and all notes. The caller holds a transaction."""
        db = self._db
        for key, _ in self._notes(_CHANGED):
            for (seq,) in db.execute(
                "SELECT seq FROM records WHERE id = ?", (key[len(_CHANGED) :],)
            ).fetchall():
                db.execute("DELETE FROM pieces WHERE seq = ?", (seq,))
                queue_for_embedding(db, seq, urgent=False)
        db.execute("DELETE FROM embeddings WHERE id NOT IN (SELECT embedding FROM pieces)")
        db.execute("DELETE FROM segments")
        for prefix in (_SECRET, _CHANGED):
            db.execute("DELETE FROM meta WHERE key GLOB ?", (f"{prefix}*",))
        db.execute("DELETE FROM meta WHERE key = ?", (RESCRUB_KEY,))
        self.progress.finished_at, self.progress.total = time.time(), self.progress.checked
        self.progress.save(db)

    def _change(self, table: str, row: sqlite3.Row, sweeper: Sweeper) -> None:
        edits = list(EDITS_OF[table](self._db, row, sweeper))
        for edit in edits:
            self._db.execute(edit.statement, edit.parameters)
        if table == "records" and any(edit.counts for edit in edits):
            note = "INSERT OR IGNORE INTO meta VALUES (?, '')"
            self.progress.records += self._db.execute(note, (_CHANGED + row["id"],)).rowcount

    def _note_secrets(self, secrets: list[Secret]) -> None:
        for secret in secrets:
            set_meta(self._db, _SECRET + identity.digest(*secret).hex(), json.dumps(secret))
            self._values.add(secret.value)
        self.progress.secrets = len(self._values)

    def _notes(self, prefix: str) -> list[sqlite3.Row]:
        return self._db.execute("SELECT key, value FROM meta WHERE key GLOB ?", (f"{prefix}*",)).fetchall()

    def _writing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._db.in_transaction else transaction(self._db)


def rescrub_copy(db: Database, scrubber: Scrubber, rules: Rules, known: Iterable[Secret] = ()) -> None:
    """Rescrubs a store that nothing else uses, all at once. The caller holds a transaction."""
    begin(db)
    passes = Passes(db, scrubber, known)
    while not passes.are_over:
        passes.next_batch()
    passes.finish()
    rules.save(db)
