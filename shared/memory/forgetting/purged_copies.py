"""Deciding what a purge takes out of the automatic backups. The rest of each backup stays."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from ....config.home import Home
from ...model.location import named
from ...model.records import Kind
from ...store.backups import purging
from ...store.backups.automatic import Rewritten, rewrite_backups
from ...store.database import Database, delete_meta, get_meta, reporting_progress, set_meta, transaction
from ...store.forgetting.erasing import drop_leftovers
from ...store.forgetting.finding import entries_with, records_in, session_episode, sessions_in
from ...store.forgetting.quoting import text_and_versions
from ...store.habits import delete_habits
from ...store.projects import Project
from ...store.records import find_stored, is_stored
from ...store.sessions import get_session, mark_unlearned, set_episode
from ...store.tombstones import is_purged, mark_purged
from ..projects.recognising import find_project
from .cascade import SPARED
from .quotations import CUT

PURGES_KEY = "purges"  # in `meta`, only until the index worker erases the bytes
_TELLING_CHARS = 12  # a shorter text may well occur inside another by chance


@dataclass
class _Purge:
    """The target of a purge. A backup may hold more of it than the store did, and under other ids."""

    record: str | None = None
    texts: list[str] = field(default_factory=list)
    sessions: list[list[str]] = field(default_factory=list)  # the agent and the name of each
    project: str | None = None


def note_purge(db: Database, records: list[str], sessions: list[int], whole_project: Project | None) -> None:
    """Notes for `purge_backups` what is being purged. It must be called before the records are deleted."""
    if records:
        purges = [_Purge(record, text_and_versions(db, record)) for record in records]
    elif whole_project:
        purges = [_Purge(project=whole_project.name)]
    else:
        stored = [get_session(db, each) for each in sessions]
        purges = [_Purge(sessions=[[each.agent, each.name] for each in stored])]
    _save_notes(db, [*_notes(db), *purges])


def purge_backups(home: Home, store: Database, progress: Callable[[], None]) -> Rewritten:
    """Applies the noted purges to every automatic backup, and then drops the notes."""
    noted = _notes(store)

    def erase(backup: Database) -> None:
        with reporting_progress(backup, progress):
            _erase(store, noted, backup)

    done = rewrite_backups(home, erase)
    with transaction(store):
        _save_notes(store, _notes(store)[len(noted) :])
    return done


def _notes(db: Database) -> list[_Purge]:
    return [_Purge(**each) for each in json.loads(get_meta(db, PURGES_KEY) or "[]")]


def _save_notes(db: Database, purges: list[_Purge]) -> None:
    if purges:
        set_meta(db, PURGES_KEY, json.dumps([asdict(each) for each in purges]))
    else:
        delete_meta(db, PURGES_KEY)


def _erase(store: Database, purges: list[_Purge], backup: Database) -> None:
    for entry in entries_with(store, CUT, SPARED):  # each lost a quotation or a source in the store
        if entry.other and is_purged(store, entry.other):
            purging.copy_wording(store, backup, entry.record)
    gone = [record for record in purging.record_ids(backup) if not is_stored(store, record)]
    going = {record for record in gone if is_purged(store, record)}
    for purge in purges:
        if purge.record:
            going.update(_copies(store, backup, purge.texts + text_and_versions(backup, purge.record)))
        else:
            going.update(record for record in _whole(store, backup, purge) if not is_stored(store, record))
    while going:
        going = {follower for record in going for follower in _delete(store, backup, record)}
    drop_leftovers(backup)
    purging.delete_receipts(backup)
    delete_meta(backup, PURGES_KEY)


def _copies(store: Database, backup: Database, texts: list[str]) -> list[str]:
    """Finds the records that hold one of the texts, unless the store's own record of that id does too.

    A rating whose evidence holds one loses that evidence at once.
    """
    wanted = {_plain(text) for text in texts} - {""}

    def holds(*parts: str) -> bool:
        return any(
            text in part if len(text) >= _TELLING_CHARS else text == part
            for part in map(_plain, parts)
            for text in wanted
        )

    purging.clear_evidence(backup, holds)
    holders = [record for record in purging.record_ids(backup) if holds(*purging.texts_of(backup, record))]
    return [record for record in holders if not holds(*purging.texts_of(store, record))]


def _whole(store: Database, backup: Database, purge: _Purge) -> list[str]:
    """Finds the records of a purged project or session, and deletes what else the backup knows of it."""
    scopes = _scopes_of(store, backup, purge.project) if purge.project else []
    sessions = sessions_in(backup, scopes)
    for agent, name in purge.sessions:
        sessions += purging.sessions_with_name(backup, agent, name)
    for scope in scopes:
        purging.erase_identity_in_any_format(backup, scope)
    purging.clear_sessions(backup, sessions)
    return records_in(backup, scopes, sessions)


def _scopes_of(store: Database, backup: Database, name: str) -> list[int]:
    """Finds the store's project in the backup, where it may have another name, with its personal scopes."""
    project = find_project(store, named(name))
    same = [
        row
        for row, its_name in purging.project_rows(backup).items()
        if its_name == name or (project and find_project(store, named(its_name)) == project)
    ]
    return purging.with_scopes_within(backup, same)


def _delete(store: Database, backup: Database, record_id: str) -> list[str]:
    """Deletes one record, and returns those that must follow it."""
    if not (record := find_stored(backup, record_id)):
        return []
    followers = [each for each in purging.followers_of(backup, record_id) if not is_stored(store, each)]
    purging.delete_from_backup(backup, record_id)
    if not is_stored(store, record_id):
        mark_purged(backup, record_id, record.project)
    if record.kind is Kind.OBSERVATION and record.session:
        # Its session's episode and habits are made anew after a restore.
        if episode := session_episode(backup, record.session):
            followers.append(episode.id)
        delete_habits(backup, record.session)
        set_episode(backup, record.session, None)
        mark_unlearned(backup, record.session)
    return followers


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")
