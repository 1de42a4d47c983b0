"""What ranking needs to know of every record of some projects, as arrays that follow the store."""

import json
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..model.events import ObservationType
from ..model.records import Kind
from ..store.database import Database
from ..store.records import last_removal, removed_after
from ..text.periods import Period
from .vectors.segments import Ints

Mask = NDArray[np.bool_]

NONE = -1  # no row
_COLUMNS = {
    "seq": np.int64,
    "session": np.int64,  # a record that has none is its own, numbered -seq
    "time": np.float64,
    "chars": np.int32,
    "asks": np.bool_,
    # Codes of `labels`.
    "kind": np.int32,
    "type": np.int32,
    "outcome": np.int32,
    "speaker": np.int32,
}
_LABELLED = ("kind", "type", "outcome", "speaker")


def union(*lists: Ints) -> Ints:
    """Returns the distinct rows, sorted, after NONE. At these sizes sorting beats `np.unique`."""
    rows = np.sort(np.concatenate([[NONE], *lists]))
    return np.compress(np.append(True, rows[1:] != rows[:-1]), rows)


def positions_in(known: Ints, rows: Ints) -> Ints:
    """Returns where each row is in a `union`, or 0, the place of NONE, if it is not there."""
    at = np.minimum(np.searchsorted(known, rows), len(known) - 1)
    return np.where(known[at] == rows, at, 0)


class Catalog:
    """The records as arrays, with one row for each in the order of `seq`."""

    seq: Ints
    session: Ints
    time: NDArray[np.float64]
    chars: Ints
    asks: Mask
    kind: Ints
    type: Ints
    outcome: Ints
    speaker: Ints

    def __init__(self, projects: list[int]) -> None:
        self.projects = projects
        for name, dtype in _COLUMNS.items():
            setattr(self, name, np.empty(0, dtype))
        self.labels: dict[str | None, int] = {None: 0}
        self.speakers: set[str] = set()
        self.alive: Mask = np.empty(0, np.bool_)
        self.is_turn: Mask = np.empty(0, np.bool_)  # a prompt or a reply
        self.is_action: Mask = np.empty(0, np.bool_)  # any other observation, or an episode
        self.is_derived: Mask = np.empty(0, np.bool_)  # an episode, or a memory learned from a session
        # The nearest turn of the same session. One element longer, so that NONE leads to NONE.
        self.before: Ints = np.full(1, NONE)
        self.after: Ints = np.full(1, NONE)
        self.size = 0
        self.turns: Ints = np.zeros(0, np.int64)  # by session id
        self._row_of: Ints = np.full(1, NONE)
        self._last_removal: int | None = None

    def refresh(self, db: Database) -> None:
        """Reads only what was added or removed since the last time."""
        changed = np.concatenate([self._drop_removed(db), self._append_new(db)])
        if len(changed):
            self._link(np.flatnonzero(np.isin(self.session, self.session[changed]) & self.alive))
            self.size = int(self.alive.sum())
            in_session = self.alive & (self.session > 0)
            self.turns = np.bincount(self.session[in_session], self.is_turn[in_session]).astype(np.int64)

    def rows_of(self, seqs: Ints) -> Ints:
        """Returns each record's row, or NONE for a record that is not here, or no longer."""
        rows: Ints = self._row_of.take(seqs, mode="clip")
        return rows

    def among(self, rows: Mask) -> Callable[[Ints], Mask]:
        """Returns a test of whether records, given by `seq`, are in these rows."""
        padded = np.append(rows, False)
        return lambda seqs: padded[self.rows_of(seqs)]

    def during(self, period: Period) -> Mask:
        return (self.time >= period.start.timestamp()) & (self.time < period.end.timestamp()) & self.alive

    def has(self, column: Ints, *labels: str) -> Mask:
        return np.isin(column, [self.labels[label] for label in labels if label in self.labels])

    def _drop_removed(self, db: Database) -> Ints:
        since, self._last_removal = self._last_removal, last_removal(db)
        rows: Ints = self.rows_of(np.array(removed_after(db, since), np.int64))
        rows = np.compress(rows != NONE, rows)
        self.alive[rows] = False
        self._row_of[self.seq[rows]] = NONE
        return rows

    def _append_new(self, db: Database) -> Ints:
        cursor = db.cursor()
        cursor.row_factory = None
        found = cursor.execute(
            """SELECT seq, coalesce(session, -seq), time, chars, asks, kind, type, outcome, speaker
            FROM records INDEXED BY records_by_project
            WHERE project IN (SELECT value FROM json_each(?)) AND seq > ? AND state = 'current'
            ORDER BY seq""",
            (json.dumps(self.projects), int(self.seq[-1]) if len(self.seq) else 0),
        ).fetchall()
        rows = np.arange(len(self.seq), len(self.seq) + len(found))
        if not found:
            return rows
        for (name, dtype), values in zip(_COLUMNS.items(), zip(*found, strict=True), strict=True):
            if name == "speaker":
                self.speakers.update(filter(None, values))
            if name in _LABELLED:
                values = tuple(self.labels.setdefault(value, len(self.labels)) for value in values)
            setattr(self, name, np.concatenate([getattr(self, name), np.array(values, dtype)]))
        is_turn = self.has(self.type[rows], ObservationType.PROMPT, ObservationType.REPLY)
        self.is_turn = np.concatenate([self.is_turn, is_turn])
        written = self.has(self.kind[rows], Kind.MEMORY, Kind.DOCUMENT)
        self.is_action = np.concatenate([self.is_action, ~written & ~is_turn])
        derived = ~self.has(self.kind[rows], Kind.OBSERVATION) & (self.session[rows] > 0)
        self.is_derived = np.concatenate([self.is_derived, derived])
        self.alive = np.concatenate([self.alive, np.ones(len(rows), np.bool_)])
        self.before, self.after = (
            np.append(links, np.full(len(rows), NONE)) for links in (self.before, self.after)
        )
        self._row_of = np.append(self._row_of, np.full(self.seq[-1] + 2 - len(self._row_of), NONE))
        self._row_of[self.seq[rows]] = rows
        return rows

    def _link(self, rows: Ints) -> None:
        """Links each row to its nearest turns. `rows` are all that live in some sessions."""
        rows = rows[np.lexsort((rows, self.time[rows], self.session[rows]))]
        turns = np.flatnonzero(self.is_turn[rows])
        padded = np.concatenate([[NONE], rows[turns], [NONE]])
        positions = np.arange(len(rows))
        for links, nearest in (
            (self.before, padded[np.searchsorted(turns, positions)]),
            (self.after, padded[np.searchsorted(turns, positions, side="right") + 1]),
        ):
            links[rows] = np.where(self.session[nearest] == self.session[rows], nearest, NONE)
