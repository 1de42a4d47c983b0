"""Carrying what was forgotten or paused over to a store that is being restored."""

from collections import defaultdict

from ...model.records import Kind
from ...store.counterparts import Counterparts
from ...store.database import Database, scalar
from ...store.forgetting.erasing import close_sessions
from ...store.forgotten_words import kept_fingerprints
from ...store.projects import checkouts_of, erase_identity
from ...store.tombstones import is_buried, is_purged
from .cascade import Cascade
from .quotations import CUT, cut_arrivals, erase_purged_words

_AS_IT_HAPPENED = (Kind.OBSERVATION, Kind.EPISODE, Kind.MEMORY)  # a memory's source may leave it an heir


def forget_again(replaced: Database, restored: Database) -> list[str]:
    """Forgets in the restored store what the replaced one forgot, and returns the ids that went."""
    counterparts = Counterparts(replaced, restored)
    gone = _delete_the_buried(replaced, restored)
    tombstones = replaced.execute(
        """SELECT key, p.project, record FROM identities i JOIN scopes p ON p.id = i.project
        WHERE record NOT IN (SELECT id FROM records)"""
    )
    restored.executemany(
        "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)",
        [(key, counterparts.ensure_project(project), record) for key, project, record in tombstones],
    )
    # The backup may hold the prompt of a memory that was learned and forgotten only later.
    quoting = replaced.execute("SELECT DISTINCT record FROM audit WHERE action = ?", (CUT,))
    cut_arrivals(restored, [record for (record,) in quoting])
    erase_purged_words(restored)
    _close_sessions(replaced, restored, counterparts)
    _copy_pauses(replaced, restored, counterparts)
    return gone


def _delete_the_buried(replaced: Database, restored: Database) -> list[str]:
    """What was only pruned has no grave, and is what a backup is for."""
    held = {record for (record,) in replaced.execute("SELECT id FROM records")}
    retracted = {memory for _, _, memory in kept_fingerprints(replaced)}
    closed = set(map(tuple, replaced.execute("SELECT agent, name FROM sessions WHERE forgotten_at")))
    rows = restored.execute(
        """SELECT r.id, kind, r.project, s.agent, s.name FROM records r
        LEFT JOIN sessions s ON s.id = r.session WHERE kind != 'document'"""
    )
    forgets, purged_in = defaultdict(list), set()
    for record, kind, project, *session in rows.fetchall():
        if record not in held and is_buried(replaced, record):
            wholesale = record not in retracted if kind == Kind.MEMORY else tuple(session) in closed
            if purge := is_purged(replaced, record):
                purged_in.add(project)
            forgets[not purge, _AS_IT_HAPPENED.index(kind), wholesale].append(record)
    gone = []
    for (only_forgotten, _, wholesale), records in sorted(forgets.items()):
        cascade = Cascade(db=restored, purge=not only_forgotten, wholesale=wholesale)
        cascade.run(records)
        gone += cascade.gone
    for project in purged_in:
        _erase_identity_again(replaced, restored, project)
    return gone


def _erase_identity_again(replaced: Database, restored: Database, project: int) -> None:
    """The purge of a whole project also took the folders and remotes that it was known by."""
    if scalar(restored, "SELECT count(*) FROM records WHERE project = ? AND kind != 'document'", project):
        return
    now = Counterparts(restored, replaced).project(
        scalar(restored, "SELECT project FROM scopes WHERE id = ?", project)
    )
    if now is None or not checkouts_of(replaced, now):
        erase_identity(restored, project)


def _close_sessions(replaced: Database, restored: Database, counterparts: Counterparts) -> None:
    closed = replaced.execute(
        "SELECT id, project, agent, name, forgotten_at FROM sessions WHERE forgotten_at"
    )
    for theirs, project, agent, name, until in closed.fetchall():
        known = counterparts.session(theirs)
        key = (
            (known.project, agent, known.name)
            if known
            else (counterparts.ensure_project(project), agent, name)
        )
        session, before = restored.execute(
            """INSERT INTO sessions (project, agent, name) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET name = name RETURNING id, forgotten_at""",
            key,
        ).fetchone()
        if until > (before or 0):
            close_sessions(restored, [session], until)


def _copy_pauses(replaced: Database, restored: Database, counterparts: Counterparts) -> None:
    pauses = replaced.execute("SELECT project, what, since, until, author FROM pauses")
    for project, what, since, until, author in pauses.fetchall():
        pause = (project and counterparts.ensure_project(project), what, since, author)
        restored.execute("DELETE FROM pauses WHERE (project, what, since, author) IS (?, ?, ?, ?)", pause)
        insert = "INSERT INTO pauses (project, what, since, author, until) VALUES (?, ?, ?, ?, ?)"
        restored.execute(insert, (*pause, until))
