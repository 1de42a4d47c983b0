"""Carrying what was forgotten or paused over to a store that is being restored."""

from collections import defaultdict

from ...model.records import Kind
from ...store.authors import project_of_scope
from ...store.backups import comparing
from ...store.database import Database
from ...store.forgetting.erasing import close_sessions
from ...store.forgetting.finding import entries_with
from ...store.projects import checkouts_of, erase_identity
from ...store.records import get_stored
from ...store.sessions import get_session, session_with_id
from ...store.tombstones import is_buried, is_purged, kept_fingerprints
from .cascade import Cascade
from .counterparts import Counterparts
from .quotations import CUT, cut_arrivals, erase_purged_words

_AS_IT_HAPPENED = (Kind.OBSERVATION, Kind.EPISODE, Kind.MEMORY)  # a memory's source may leave it an heir


def forget_again(replaced: Database, restored: Database) -> list[str]:
    """Forgets in the restored store what the replaced one forgot, and returns the ids that went."""
    counterparts = Counterparts(replaced, restored)
    gone = _delete_the_buried(replaced, restored)
    comparing.copy_tombstones(replaced, restored, counterparts.ensure_project)
    # The backup may hold the prompt of a memory that was learned and forgotten only later.
    cut_arrivals(restored, [entry.record for entry in entries_with(replaced, CUT)])
    erase_purged_words(restored)
    for closed in comparing.closed_sessions(replaced):
        if not (known := counterparts.session(closed.id)):
            project = counterparts.ensure_project(closed.project.id)
            added = comparing.ensure_session_row(restored, project, closed.agent, closed.name)
            known = get_session(restored, added)
        if closed.forgotten_at and closed.forgotten_at > (known.forgotten_at or 0):
            close_sessions(restored, [known.id], closed.forgotten_at)
    comparing.copy_pauses(replaced, restored, counterparts.ensure_project)
    return gone


def _delete_the_buried(replaced: Database, restored: Database) -> list[str]:
    """Repeats the purges and then the forgets. What was only pruned has no tombstone, and so returns."""
    retracted = {memory for _, _, memory in kept_fingerprints(replaced)}
    closed = {(session.agent, session.name) for session in comparing.closed_sessions(replaced)}
    forgets, purged_in = defaultdict(list), set()
    buried = [each for each in comparing.lacking(restored, replaced) if is_buried(replaced, each)]
    for record in (get_stored(restored, each) for each in buried):
        if record.kind is Kind.MEMORY:
            wholesale = record.id not in retracted
        else:
            session = session_with_id(restored, record.session)
            wholesale = session is not None and (session.agent, session.name) in closed
        if purge := is_purged(replaced, record.id):
            purged_in.add(record.project)
        forgets[not purge, _AS_IT_HAPPENED.index(record.kind), wholesale].append(record.id)
    gone = []
    for (only_forgotten, _, wholesale), records in sorted(forgets.items()):
        cascade = Cascade(db=restored, purge=not only_forgotten, wholesale=wholesale)
        cascade.run(records)
        gone += cascade.gone
    # The purge of a whole project also took the folders and remotes that it was known by.
    for scope in [each for each in purged_in if comparing.has_only_documents(restored, each)]:
        now = Counterparts(restored, replaced).project(project_of_scope(restored, scope))
        if now is None or not checkouts_of(replaced, now):
            erase_identity(restored, scope)
    return gone
