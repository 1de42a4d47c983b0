"""Making the stored sections of the knowledge base follow its files."""

import time
from collections import defaultdict
from operator import attrgetter
from pathlib import PurePosixPath

from ...config.home import PROJECTS_FOLDER
from ..model import identity
from ..model.errors import InvalidInput
from ..model.location import named
from ..model.records import SECTION, Kind
from ..model.stages import Stage
from ..protocol.messages import Done
from ..protocol.upkeep import DocumentFile, SyncDocuments
from ..store import documents
from ..store.database import Database
from ..store.documents import DocumentSection
from ..store.identities import claim
from ..store.projects import GENERAL_ID
from ..store.queues import delete_set_aside, set_aside
from ..store.records import delete_record, insert_record, reword_record
from ..text.compress import title_of
from ..text.excerpt import one_line
from ..text.sections import sections_of, without_front_matter
from .context import RequestContext
from .projects.recognising import ensure_project

IMPORTANCE = 0.8
TITLE_CHARS = 160


def apply_changes(context: RequestContext, request: SyncDocuments) -> Done:
    """Makes the sections follow their files. A file that cannot be used keeps those that it had."""
    db = context.db
    wanted, replaced = [], [*request.gone]
    for name in (*request.gone, *(file.id for file in request.files)):
        delete_set_aside(db, f"document:{name}")
    for file in request.files:
        project, problem = _project_of(db, file.path), file.problem
        if project is None:
            problem = "is not named as a project can be; rename it"
        documents.save_document(db, file.id, file.path, project or GENERAL_ID, file.stamp, problem)
        if problem or project is None:
            reason = f"{file.path} {problem}"
            set_aside(db, f"document:{file.id}", stage=Stage.INTAKE, reason=reason, payload="")
        else:
            wanted += _sections(file, project)
            replaced.append(file.id)
    _replace(db, replaced, wanted)
    documents.delete_documents(db, request.gone)
    return Done()


def _project_of(db: Database, path: str) -> int | None:
    folder, name, *below = path.split("/")
    if folder != PROJECTS_FOLDER:
        return GENERAL_ID
    try:
        return ensure_project(db, named(name if below else name.rpartition(".")[0])).id
    except InvalidInput:
        return None


def _sections(file: DocumentFile, project: int) -> list[DocumentSection]:
    body, front_matter = without_front_matter(file.text)
    path = file.path
    names = PurePosixPath(path).with_suffix("").parts[1:]
    modified = max(0, min(file.stamp[1] / 1e9, time.time()))
    return [
        DocumentSection(
            document=file.id,
            project=project,
            position=position,
            time=modified,
            text=section.text,
            ref=path,
            title=one_line(" > ".join(filter(None, section.headings)), TITLE_CHARS) or title_of(section.text),
            left_out=" ".join([*names, *section.headings, front_matter if position == 0 else ""]),
        )
        for position, section in enumerate(sections_of(body))
    ]


def _replace(db: Database, files: list[str], wanted: list[DocumentSection]) -> None:
    """Replaces these files' sections. One is known by its text in any of them, or else by its headings."""
    spare = {each.id: each for each in documents.sections_in(db, files)}
    known = {}
    for likeness in (
        attrgetter("document", "text"),
        attrgetter("project", "text"),
        attrgetter("document", "title"),
    ):
        alike = defaultdict(list)
        for stored in spare.values():
            alike[likeness(stored)].append(stored.id)
        for section in wanted:
            if section not in known and (ids := alike[likeness(section)]):
                known[section] = spare.pop(ids.pop(0))
    for section in wanted:
        record_id = _update(db, section, known[section]) if section in known else _insert(db, section)
        documents.place_section(db, record_id, section)
    for record_id in spare:
        delete_record(db, record_id)


def _insert(db: Database, section: DocumentSection) -> str:
    record_id = identity.record_id(section.document, section.position, time.time_ns())
    claim(db, identity.digest(record_id), section.project, record_id)  # so that it can be purged once gone
    insert_record(
        db,
        urgent=False,
        id=record_id,
        project=section.project,
        kind=Kind.DOCUMENT,
        type=SECTION,
        importance=IMPORTANCE,
        time=section.time,
        text=section.text,
        files=[section.ref],
        **section.labels,
    )
    return record_id


def _update(db: Database, section: DocumentSection, stored: DocumentSection) -> str:
    if stored.text != section.text:
        reword_record(db, stored.id, urgent=False, time=section.time, text=section.text, **section.labels)
    elif stored.labels != section.labels:
        documents.relabel_section(db, stored.id, section)
    return stored.id
