"""The ends of sessions, summed up. The latest are kept and read ahead, since a start cannot wait for that."""

from dataclasses import dataclass
from pathlib import Path

from ...config.settings import Settings
from ..learning.work import Work, work_in
from ..model.bounded_cache import BoundedCache
from ..model.records import Record
from ..projects.head import checkout_of
from ..projects.uncommitted import ask_ahead
from ..store.database import Database, file_of
from ..store.reading import latest_work
from ..store.reading.latest_work import EndSelection, Reach
from ..store.sessions import get_session

FOR_HANDOFF = Reach(prompts=30, steps=400)
FOR_COMPACTION = Reach(prompts=60, steps=1_500)
KEPT = 48
READ_AHEAD = 3


@dataclass(frozen=True)
class SessionEnd:
    work: Work
    records: list[Record]


_kept = BoundedCache[tuple[Path | None, int, Reach], tuple[EndSelection, SessionEnd]](KEPT)


def end_of(db: Database, session: int, reach: Reach) -> SessionEnd:
    """Returns the session's end as it is now. A record that is reworded or gone outdates a kept one."""
    key, selection = (file_of(db), session, reach), latest_work.select_end(db, session, reach)
    selected, end = _kept.get(key) or (None, None)
    if not end or selected != selection:
        records = latest_work.observations_in(db, selection)
        end = SessionEnd(work_in(records), records)
    _kept.set(key, (selection, end))
    return end


def read_ahead(db: Database, settings: Settings) -> None:
    """Sums up the sessions that were last written to, and asks git of their files, while no hook waits."""
    for session_id in latest_work.last_written_sessions(db, READ_AHEAD):
        work, session = end_of(db, session_id, FOR_HANDOFF).work, get_session(db, session_id)
        if work.files and not session.machine and (checkout := checkout_of(session.root)):
            ask_ahead(checkout, work.files, patience_with_git(settings))


def patience_with_git(settings: Settings) -> float:
    """Returns the seconds that each of git's two runs may take, of a hook's deadline."""
    return settings.inject_deadline_ms / 1000 / 3
