"""How far each clone has been read, and what follows when a reading is over."""

import time

from ...protocol.commits import FinishReading, HistoryFinished, HistoryProgress, ListHashes, ShowProgress
from ...store import commits
from ...store.commit_links import take_back_reverts
from ...store.database import Database
from ...store.records import delete_record
from ...store.sources import remove_as_source
from ..context import RequestContext
from ..projects.recognising import find_project
from .reverts import resolve_reverts
from .storing import forgotten_meanwhile, pauses_for


def show_progress(context: RequestContext, request: ShowProgress) -> HistoryProgress:
    if not (project := find_project(context.db, context.caller.place)):
        return HistoryProgress(told_at=time.time(), pauses=pauses_for(context, None))
    tips, extent, read_at = commits.progress_of(context.db, project.id, request.clone)
    pauses = pauses_for(context, project.id)
    return HistoryProgress(told_at=time.time(), tips=tips, extent=extent, read_at=read_at, pauses=pauses)


def list_hashes(context: RequestContext, request: ListHashes) -> dict[str, float]:
    project = find_project(context.db, context.caller.place)
    return commits.hashes_from(context.db, project.id, request.clone) if project else {}


def finish_reading(context: RequestContext, request: FinishReading) -> HistoryFinished:
    if forgotten_meanwhile(context, request.begun_at):
        return HistoryFinished(dropped=0, to_read_again=[])
    db, project = context.db, context.ensure_project()
    finished = _drop(db, project, request.dropped)
    resolve_reverts(db, project)
    commits.set_progress(db, project, request.clone, request.tips, request.extent, request.read_at)
    return finished


def _drop(db: Database, project: int, hashes: list[str]) -> HistoryFinished:
    """Deletes the commits that have no hash left. They leave no tombstone, since a branch may return."""
    records = commits.records_with_hashes(db, project, hashes)
    for name, record_id in records.items():
        commits.delete_hash(db, name, record_id)
    deleted, to_read_again = [], []
    for record_id in set(records.values()):
        if not (left := commits.hashes_of(db, record_id)):
            remove_as_source(db, record_id)
            delete_record(db, record_id)
            deleted.append(record_id)
        elif commits.fall_back_on(db, record_id, left[0]):
            to_read_again.append(left[0])
    take_back_reverts(db, deleted)
    return HistoryFinished(dropped=len(deleted), to_read_again=to_read_again)
