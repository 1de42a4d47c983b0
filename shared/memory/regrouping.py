"""What the user can do about projects: rename, merge, split, move between them, and accept a marker."""

import json
from dataclasses import replace

from ..model import identity
from ..model.errors import InvalidInput, NotFound
from ..model.location import named
from ..model.records import Kind
from ..projects.locating import MARKER
from ..protocol.projects import (
    AcceptMarker,
    ConfirmProject,
    JoinedRemotes,
    MergeProjects,
    Move,
    Moved,
    Renamed,
    RenameProject,
    SplitProject,
)
from ..store.checkouts import checkouts_of, note_checkout
from ..store.context import RequestContext
from ..store.database import Database, first_column, scalar
from ..store.memories import claim
from ..store.mix_ups import checkouts_of_repository, projects_before, sessions_run_in
from ..store.projects import (
    GENERAL_ID,
    Project,
    add_former_name,
    add_project,
    as_accepted,
    ensure_project,
    find_project,
    first_name_of,
    project_named,
    require_project,
    sessions_named,
)
from .moving import move_records, move_sessions, move_tombstones


def rename(context: RequestContext, request: RenameProject) -> Renamed:
    """Renames a project. Its old name still leads to it, so markers, scripts and documents keep working."""
    db = context.db
    project, name = _changeable(db, request.project), request.into
    holder = db.execute("SELECT id, within FROM projects WHERE name = ?", (name,)).fetchone()
    if holder and holder["id"] != project.id:
        if holder["within"] is None:
            raise InvalidInput(
                f"There is a project called {name} already. `afterword projects merge` makes one of the two."
            )
        # The row of a former name keeps its id, which an index may still hold, under a name none can type.
        db.execute("UPDATE projects SET name = char(9) || id WHERE id = ?", (holder["id"],))
    first_name = first_name_of(db, project.id)
    db.execute("UPDATE projects SET name = ?, first_name = ? WHERE id = ?", (name, first_name, project.id))
    add_former_name(db, project.id, project.name)
    return Renamed(project=name, was=project.name)


def merge(context: RequestContext, request: MergeProjects) -> Moved:
    """Moves all of one project into another, to which its name, folders and remotes lead from then on."""
    db = context.db
    source, target = _changeable(db, request.project), _changeable(db, request.into)
    if source == target:
        raise InvalidInput(f"{request.project} and {request.into} are one project already.")
    _keep_routines(db, source, target)
    sessions = first_column(db, "SELECT id FROM sessions WHERE project = ?", source.id)
    move_sessions(db, sessions, target.id)
    everything = "SELECT id FROM records WHERE project IN (SELECT id FROM scopes WHERE project = ?)"
    records = move_records(db, first_column(db, everything, source.id), target.id)
    move_tombstones(db, source.id, target.id)
    for table in ("checkouts", "pauses", "documents"):
        db.execute(f"UPDATE {table} SET project = ? WHERE project = ?", (target.id, source.id))
    db.execute("UPDATE projects SET within = ? WHERE ? IN (id, within)", (target.id, source.id))
    # Its personal scopes are empty now, and each author must have only one within the target.
    db.execute(
        "UPDATE projects SET owner = NULL, name = char(9) || id WHERE name GLOB ? || char(9) || '*'",
        (source.id,),
    )
    _join_origins(db, target)
    return Moved(project=target.name, sources=[source.name], sessions=len(sessions), records=records)


def move(context: RequestContext, request: Move) -> Moved:
    """Moves sessions with what was learned from them, and single memories, to a project that may be new."""
    db = context.db
    if (target := ensure_project(db, named(request.into))).id == GENERAL_ID:
        raise InvalidInput("Nothing moves to `general`. `afterword remember --scope general` saves there.")
    among = (
        [require_project(db, request.project).id]
        if request.project
        else first_column(db, "SELECT id FROM projects")
    )
    sessions, memories = [], []
    for name in request.ids:
        if wordings := _memory_and_its_wordings(db, name):
            memories += wordings
        else:
            sessions.append(_session_called(db, name, among, target))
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
    strays = [session for session, project in sessions.items() if project != current.id]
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
    target = add_project(db, replace(location, name=named(request.into or by_remote or location.name).name))
    db.executemany("UPDATE checkouts SET project = ? WHERE id = ?", [(target.id, each.id) for each in own])
    db.execute(
        "INSERT INTO pauses SELECT ?, what, since, until, author FROM pauses WHERE project = ?",
        (target.id, current.id),
    )
    return replace(_move_all(db, list(sessions), [], target), sources=[current.name])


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


def _move_all(db: Database, sessions: list[int], memories: list[str], target: Project) -> Moved:
    listed = "IN (SELECT value FROM json_each(?))"
    sources = db.execute(
        f"""SELECT DISTINCT name FROM scopes WHERE project != ? AND (id IN (SELECT project FROM sessions
        WHERE id {listed}) OR id IN (SELECT project FROM records WHERE id {listed})) ORDER BY name""",
        (target.id, json.dumps(sessions), json.dumps(memories)),
    ).fetchall()
    elsewhere = f"SELECT count(*) FROM sessions WHERE id {listed} AND project != ?"
    moving = scalar(db, elsewhere, json.dumps(sessions), target.id)
    records = move_records(db, move_sessions(db, sessions, target.id) + memories, target.id)
    return Moved(project=target.name, sources=[name for (name,) in sources], sessions=moving, records=records)


def _memory_and_its_wordings(db: Database, record_id: str) -> list[str]:
    """Returns nothing if no record has that id."""
    row = db.execute("SELECT kind FROM records WHERE id = ?", (record_id.lower(),)).fetchone()
    if row and row["kind"] != Kind.MEMORY:
        raise InvalidInput(
            f"{record_id} is no memory, so it moves only with its session. `afterword show` names that."
        )
    wordings = """WITH RECURSIVE wordings (id) AS (SELECT ?
        UNION SELECT r.id FROM wordings w JOIN records r ON r.replaced_by = w.id) SELECT id FROM wordings"""
    return first_column(db, wordings, record_id.lower()) if row else []


def _session_called(db: Database, name: str, projects: list[int], target: Project) -> int:
    elsewhere = sessions_named(db, name, [each for each in projects if each != target.id])
    if len(elsewhere) > 1:
        raise InvalidInput(f"Several projects have a session called {name}. Name one of them with --from.")
    if not (found := elsewhere or sessions_named(db, name, [target.id])):
        raise NotFound(f"No session or memory has the id {name!r}. `afterword projects show` lists sessions.")
    return found[0]


def _keep_routines(db: Database, source: Project, target: Project) -> None:
    """Keeps the target from learning anew a routine that the source has, or has forgotten."""
    names = first_name_of(db, source.id), first_name_of(db, target.id)
    for key in first_column(
        db, "SELECT DISTINCT value FROM habits WHERE project = ? AND what = 'routine'", source.id
    ):
        ours, theirs = (identity.record_id("routine", name, key) for name in names)
        if scalar(db, "SELECT count(*) FROM identities WHERE key = ?", identity.digest(ours)):
            claim(db, identity.digest(theirs), target.id, ours)


def _join_origins(db: Database, project: Project) -> list[str]:
    origins = sorted(
        {each.origin for each in checkouts_of(db, project.id) if each.origin and not each.by_marker}
    )
    db.execute("UPDATE projects SET joined_origins = ? WHERE id = ?", (json.dumps(origins), project.id))
    return origins
