"""Taking a store through a rescrub, in batches that each commit how far they came.

The first pass applies the rules. The second removes the secrets that the first has found from the rows
that came before them. Until the end those secrets wait in `meta`, in the file that held them all along, so
that a rescrub which is cut short does not lose track of their quotations.
"""

import json
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from ..model import identity
from ..scrub import Scrubber
from ..store.database import Database, delete_meta, get_meta, set_meta, transaction
from ..store.forgetting.erasing import drop_segments, drop_unused_vectors, embed_again
from ..store.rescrub import TABLES, RecordTexts, meta_with_prefix, rewrite_branches, texts_from
from ..store.schedule import RESCRUB_KEY
from .changes import PendingChange, changes_to
from .known import KnownSecrets, Secret
from .progress import Progress, Rules, begin
from .sweeper import Sweeper

BATCH_ROWS = 200
BATCH_SECONDS = 0.2  # of scrubbing, which also bounds how long a batch holds the store's lock

# Prefixes of keys in `meta`.
_SECRET, _CHANGED = "rescrub secret ", "rescrub changed "
# Each step is a table, and whether the rules are applied to it.
_STEPS = [(shape, by_rules) for by_rules in (True, False) for shape in TABLES]


class Passes:
    """A rescrub of one store, taken up where its saved progress ends."""

    def __init__(self, db: Database, scrubber: Scrubber, known: Iterable[Secret] = ()) -> None:
        self._db, self._scrubber = db, scrubber
        self._began = get_meta(db, RESCRUB_KEY)
        self.progress = Progress.of(db) or Progress()
        found = [Secret(*json.loads(value)) for value in meta_with_prefix(db, _SECRET).values()]
        self._values = {secret.value for secret in found}
        self.known = KnownSecrets([*found, *known])

    @property
    def are_over(self) -> bool:
        return self.progress.step >= len(_STEPS)

    def is_current(self) -> bool:
        """Tells whether this rescrub still counts. A further change of the rules begins another."""
        return get_meta(self._db, RESCRUB_KEY) == self._began

    def next_batch(self) -> None:
        """Scrubs the next rows of the present step, and saves how far it came."""
        db, progress = self._db, self.progress
        shape, by_rules = _STEPS[progress.step]
        sweeper = Sweeper(self._scrubber if by_rules else None, self.known)
        rows = texts_from(db, shape, progress.after + 1, BATCH_ROWS) if by_rules or self.known.all else {}
        # Most rows stay as they are, and finding that out needs no lock.
        until, changing = time.monotonic() + BATCH_SECONDS, []
        for rowid, row in rows.items():
            if changes_to(db, rowid, row, sweeper):
                changing.append(rowid)
            progress.after = rowid
            if by_rules and shape is RecordTexts:
                progress.checked += 1
            if time.monotonic() > until:
                break
        if not rows:
            progress.step, progress.after = progress.step + 1, 0
        with self._writing():
            for rowid in changing:
                if present := texts_from(db, shape, rowid, 1).get(rowid):
                    self._apply(changes_to(db, rowid, present, sweeper))
            self._note_secrets(sweeper.found)
            if self.is_current():
                progress.total = max(progress.total, progress.checked)
                progress.save(db)

    def finish(self) -> None:
        """Drops the vectors of the old wordings, and all notes. The caller holds a transaction."""
        db, changed = self._db, meta_with_prefix(self._db, _CHANGED)
        for key in changed:
            embed_again(db, key.removeprefix(_CHANGED))
        rewrite_branches(db, lambda branch: self.known.remove_from(self._scrubber.text(branch)))
        drop_unused_vectors(db)
        drop_segments(db)
        delete_meta(db, RESCRUB_KEY, *changed, *meta_with_prefix(db, _SECRET))
        self.progress.finished_at, self.progress.total = time.time(), self.progress.checked
        self.progress.save(db)

    def _apply(self, changes: list[PendingChange]) -> None:
        for apply, held_secret in changes:
            apply()
            if held_secret and get_meta(self._db, _CHANGED + held_secret) is None:
                set_meta(self._db, _CHANGED + held_secret, "")
                self.progress.records += 1

    def _note_secrets(self, secrets: list[Secret]) -> None:
        for secret in secrets:
            set_meta(self._db, _SECRET + identity.digest(*secret).hex(), json.dumps(secret))
            self._values.add(secret.value)
        self.progress.secrets = len(self._values)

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
