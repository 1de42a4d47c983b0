"""The ends of sessions, summed up. The latest are kept and read ahead, since a start cannot wait for that."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

from ..learning.work import Work, work_in
from ..model.records import Record
from ..store.database import Database, file_of
from ..store.reading import latest_work
from ..store.reading.latest_work import Reach, Selection

FOR_HANDOFF = Reach(prompts=10, steps=400)
FOR_COMPACTION = Reach(prompts=60, steps=1_500)
KEPT = 48
READ_AHEAD = 3


@dataclass(frozen=True)
class SessionEnd:
    work: Work
    records: list[Record]


_kept: OrderedDict[tuple[Path | None, int, Reach], tuple[Selection, SessionEnd]] = OrderedDict()
_keeping = threading.Lock()


def end_of(db: Database, session: int, reach: Reach) -> SessionEnd:
    """Returns the session's end as it is now. A record that is reworded or gone outdates a kept one."""
    key, selection = (file_of(db), session, reach), latest_work.select_end(db, session, reach)
    selected, end = _kept.get(key, (None, None))
    if not end or selected != selection:
        records = latest_work.observations_in(db, selection)
        end = SessionEnd(work_in(records), records)
    with _keeping:
        _kept[key] = (selection, end)
        _kept.move_to_end(key)
        if len(_kept) > KEPT:
            _kept.popitem(last=False)
    return end


def read_ahead(db: Database) -> None:
    """Sums up the sessions that were last written to, while no hook is waiting."""
    for session in latest_work.last_written_sessions(db, READ_AHEAD):
        end_of(db, session, FOR_HANDOFF)
