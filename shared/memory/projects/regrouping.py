"""What the user can do about projects: rename, merge, split, move between them, and accept a marker."""

from dataclasses import replace

from ...model import identity
from ...model.errors import InvalidInput, NotFound
from ...model.location import MARKER, named
from ...model.records import Kind
from ...protocol.projects import (
    AcceptMarker,
    AddProject,
    ConfirmProject,
    JoinedRemotes,
    MergeProjects,
    Move,
    Moved,
    Renamed,
    RenameProject,
    SplitProject,
)
from ...store import moving, projects
from ...store.database import Database
from ...store.habits import routine_counts
from ...store.identities import claim, sightings_of
from ...store.projects import GENERAL_ID, Project, checkouts_of, first_name_of, project_named
from ...store.records import find_stored, get_record, wordings_of
from ...store.sessions import Session, get_session, sessions_in, sessions_named
from ..commits.regrouped import commits_read_in, drop_doubles
from ..context import RequestContext
from .mix_ups import checkouts_of_repository, projects_before, sessions_run_in
from .moving import move_records, move_sessions, move_tombstones
from .recognising import as_accepted, ensure_project, find_project, note_checkout, require_project


def add(context: RequestContext, request: AddProject) -> str:
    return ensure_project(context.db, context.caller.place).name


def rename(context: RequestContext, request: RenameProject) -> Renamed:
    """Renames a project. Its old name still leads to it, so markers, scripts and documents keep working."""
    db = context.db
    project, name = _changeable(db, request.project), request.into
    holder = project_named(db, name)
    if holder and holder != project and holder.id == projects.row_named(db, name):  # not just a former name
        raise InvalidInput(
            f"There is a project called {name} already. `afterword projects merge` makes one of the two."
        )
    projects.rename_project(db, project, name)
    return Renamed(project=name, was=project.name)


def merge(context: RequestContext, request: MergeProjects) -> Moved:
    """Moves all of one project into another, to which its name, folders and remotes lead from then on."""
    db = context.db
    source, target = _changeable(db, request.project), _changeable(db, request.into)
    if source == target:
        raise InvalidInput(f"{request.project} and {request.into} are one project already.")
    _keep_routines(db, source, target)
    drop_doubles(db, source.id, target.id)
    sessions = sessions_in(db, source.id)
    move_sessions(db, sessions, target.id)
    records = move_records(db, moving.records_of_project(db, source.id), target.id)
    move_tombstones(db, source.id, target.id)
    moving.absorb_project(db, source.id, target.id)
    _join_origins(db, target)
    return Moved(project=target.name, sources=[source.name], sessions=len(sessions), records=records)


def move(context: RequestContext, request: Move) -> Moved:
    """Moves sessions with what was learned from them, and single memories, to a project that may be new."""
    db = context.db
    if (target := ensure_project(db, named(request.into))).id == GENERAL_ID:
        raise InvalidInput(
            "No session moves to `general`. `afterword edit ID --scope general` moves a memory."
        )
    among = [require_project(db, request.project).id] if request.project else list(projects.names_by_id(db))
    sessions, memories = [], []
    for name in request.ids:
        if not (record := find_stored(db, name.lower())):
            sessions.append(_session_called(db, name, among, target))
        elif record.kind is Kind.MEMORY:
            memories += wordings_of(db, record.id)
        else:
            raise InvalidInput(
                f"{name} is no memory, so it moves only with its session. `afterword show` names that."
            )
    return _move_all(db, list(dict.fromkeys(sessions)), memories, target)


def split(context: RequestContext, request: SplitProject) -> Moved:
    """Gives a repository a project of its own, with the sessions that ran in its clones."""
    db = context.db
    location = as_accepted(db, context.caller.place)
    if location.is_marked:
        raise InvalidInput(f"A {MARKER} file puts this folder in {location.name}. Delete or change it first.")
    current = ensure_project(db, location)
    own = checkouts_of_repository(db, location)
    sessions = sessions_run_in(db, own)
    strays = [each for each in sessions if each.project != current]
    if strays and not request.into:
        return _move_all(db, strays, [], current)
    others = [each for each in checkouts_of(db, current.id) if each not in own]
    if not others and current.id not in projects_before(db, own):
        raise InvalidInput(
            f"{current.name} holds only this repository. Clones of one remote are one project, so a copy "
            "that has become something else needs an `origin` of its own first."
        )
    if request.into and project_named(db, request.into):
        raise InvalidInput(f"There is a project called {request.into} already. Give another name.")
    by_remote = (location.origin or "").rpartition("/")[2]
    name = named(request.into or by_remote or location.name).name
    target = projects.add_project(db, replace(location, name=name))
    moving.split_off(db, [each.id for each in own], current.id, target.id)
    commits = commits_read_in(db, current.id, own)
    return replace(_move_all(db, sessions, commits, target), sources=[current.name])


def accept_marker(context: RequestContext, request: AcceptMarker) -> Renamed:
    """Lets a repository's marker name the project that it asks for, in all of that repository's clones."""
    db = context.db
    location = context.caller.place
    meanwhile = find_project(db, location)
    project = ensure_project(db, named(location.name))
    note_checkout(db, project.id, location)
    return Renamed(project=project.name, was=meanwhile.name if meanwhile and meanwhile != project else None)


def confirm(context: RequestContext, request: ConfirmProject) -> JoinedRemotes:
    """Records the user's word that a project's remotes belong together."""
    db = context.db
    project = require_project(db, request.project)
    return JoinedRemotes(project=project.name, remotes=_join_origins(db, project))


def _changeable(db: Database, name: str) -> Project:
    if (project := require_project(db, name)).id == GENERAL_ID:
        raise InvalidInput("`general` is the scope that every project sees. It is not renamed or merged.")
    return project


def _move_all(db: Database, sessions: list[Session], others: list[str], target: Project) -> Moved:
    left = [each.project.name for each in sessions if each.project != target]
    sources = {*left, *(get_record(db, each).project for each in others)} - {target.name}
    records = move_records(db, move_sessions(db, sessions, target.id) + others, target.id)
    return Moved(
        project=target.name, sources=sorted(sources, key=str.lower), sessions=len(left), records=records
    )


def _session_called(db: Database, name: str, among: list[int], target: Project) -> Session:
    elsewhere = sessions_named(db, name, [each for each in among if each != target.id])
    if len(elsewhere) > 1:
        raise InvalidInput(f"Several projects have a session called {name}. Name one of them with --from.")
    if not (found := elsewhere or sessions_named(db, name, [target.id])):
        raise NotFound(f"No session or memory has the id {name!r}. `afterword projects show` lists sessions.")
    return get_session(db, found[0])


def _keep_routines(db: Database, source: Project, target: Project) -> None:
    """Keeps the target from learning anew a routine that the source has, or has forgotten."""
    names = first_name_of(db, source.id), first_name_of(db, target.id)
    for key in routine_counts(db, source.id):
        ours, theirs = (identity.record_id("routine", name, key) for name in names)
        if sightings_of(db, identity.digest(ours)):
            claim(db, identity.digest(theirs), target.id, ours)


def _join_origins(db: Database, project: Project) -> list[str]:
    origins = sorted(
        {each.origin for each in checkouts_of(db, project.id) if each.origin and not each.by_marker}
    )
    projects.set_joined_origins(db, project.id, origins)
    return origins
