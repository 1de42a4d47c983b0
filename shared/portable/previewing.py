"""Telling what an import of the shared file would do, before the user agrees to it."""

from ..memory.projects.recognising import find_project
from ..model.location import named
from ..protocol.entries import Entry, ListingEntry, ProjectEntry, RecordEntry
from ..protocol.merging import Outlook, Previewed
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.records import find_stored
from ..store.tombstones import is_buried
from . import teammates
from .merging import unlisted
from .merging_records import is_back_in_its_file


def preview_of(db: Database, entries: list[Entry], into: str | None) -> list[Previewed]:
    """Returns each memory of the file, and each that has left it, with what would become of it."""
    preview, project = [], None
    for entry in entries:
        if isinstance(entry, ProjectEntry):
            found = find_project(db, named(into) if into else entry.location)
            project = found.id if found else None
        elif isinstance(entry, RecordEntry):
            preview.append(_previewed(entry, _outlook(db, project, entry)))
        elif isinstance(entry, ListingEntry):
            gone = unlisted(db, project, entry, teammates.CAUSE)
            preview += [_previewed(each, Outlook.WITHDRAWN) for each in gone]
    return preview


def _previewed(memory: RecordEntry | StoredRecord, status: Outlook) -> Previewed:
    shown = {name: getattr(memory, name) for name in ("id", "type", "text", "triggers", "guard")}
    return Previewed(**shown, status=status)


def _outlook(db: Database, project: int | None, entry: RecordEntry) -> Outlook:
    if is_buried(db, entry.id):
        return Outlook.FORGOTTEN
    if not (ours := find_stored(db, entry.id)):
        if teammates.restated_by(db, project, entry):
            return Outlook.KNOWN
    elif teammates.differs(entry, ours):
        if not teammates.may_update(db, project, ours):
            return Outlook.KEPT
    elif not is_back_in_its_file(db, ours):
        return Outlook.KNOWN
    if teammates.contradicted_by(db, project, entry):
        return Outlook.CONTRADICTS
    return Outlook.CHANGED if ours else Outlook.NEW
