"""The `projects` command: listing projects, and changing what belongs to which."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ...shared.model.errors import InvalidInput, NotFound
from ...shared.model.location import MARKER
from ...shared.protocol.projects import (
    AcceptMarker,
    ConfirmProject,
    ListProjects,
    MergeProjects,
    Move,
    Moved,
    RenameProject,
    ShowProject,
    SplitProject,
)
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from ..asking import ask
from ..connection import connect, current_location
from ..left_out import list_left_out
from ..projects import locate_folder, regroup, send_project
from .options import AsJson
from .output import complain, console, local_time, print_json, printable, report, say, table

app = typer.Typer(rich_markup_mode=None, add_completion=False)

Name = Annotated[str, Argument(metavar="NAME")]
NameOrHere = Annotated[str | None, Argument(metavar="NAME")]
Folder = Annotated[Path | None, Argument(metavar="FOLDER", exists=True, file_okay=False)]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]


@app.callback(invoke_without_command=True)
def projects(context: typer.Context, as_json: AsJson = False) -> None:
    """List the projects that hold records."""
    if context.invoked_subcommand:
        return
    with connect() as connection:
        found = connection.send(ListProjects())
        left_out = [] if as_json else list_left_out(connection)
    if as_json:
        print_json(found)
        return
    rows = table("project", "sessions", "records", numeric=("sessions", "records"))
    for each in found:
        rows.add_row(printable(each.name), f"{each.sessions:,}", f"{each.records:,}")
    console().print(rows)
    if left_out:
        say("\nNot sent to the team, until `afterword projects send` is run in them:")
        for project in left_out:
            say(f"  {project.name}  {project.folder or ''}".rstrip())


@app.command()
def show(name: NameOrHere = None, as_json: AsJson = False) -> None:
    """Show a project's remotes, folders and latest sessions. The default is this folder's project."""
    location = current_location(name)
    found = ask(ShowProject(), location)
    if found.refused_marker:
        complain(
            f"The {MARKER} file here asks for the project {found.refused_marker}, and is not followed. "
            "`afterword projects accept` lets it."
        )
    if not found.name:
        what = "This folder has no project yet" if location.keys else f"No project is called {location.name}"
        raise NotFound(f"{what}. `afterword projects` lists them.")
    if as_json:
        print_json(found)
        return
    say(f"project  {found.name}")
    for label, values in (("was", found.former_names), ("remote", found.remotes), ("folder", found.folders)):
        for value in values:
            say(f"{label:<9}{value}")
    rows = table("session", "last active", "folder", "began with")
    for each in found.sessions:
        cells = (each.id, local_time(each.active_at) if each.active_at else "", each.folder, each.title)
        rows.add_row(*(printable(one_line(cell or "", 60)) for cell in cells))
    if found.sessions:
        say("")
        console().print(rows)


@app.command()
def rename(
    name: Name, new_name: Annotated[str, Argument(metavar="NEW_NAME")], as_json: AsJson = False
) -> None:
    """Rename a project. Its old name still leads to it."""
    done = regroup(RenameProject(project=name, into=new_name))
    report(as_json, done, f"Renamed {done.was} to {done.project}.")


@app.command()
def merge(
    name: Name,
    into: Annotated[str, Argument(metavar="INTO")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Move all of a project into another, to which its name, folders and remotes then lead."""
    if sys.stdin.isatty() and not yes:
        typer.confirm(
            f"Make {name} part of {into}, so that each sees all of the other?", abort=True, err=True
        )
    _report_moved(regroup(MergeProjects(project=name, into=into)), as_json)


@app.command()
def move(
    ids: Annotated[list[str], Argument(metavar="ID")],
    to: Annotated[str, Option(metavar="NAME", help="The project to move to, which may be new.")],
    source: Annotated[
        str | None, Option("--from", metavar="NAME", help="If several projects have such a session.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Move sessions, with what was learned from them, or single memories to another project."""
    _report_moved(regroup(Move(ids=ids, into=to, project=source)), as_json)


@app.command()
def split(
    folder: Folder = None,
    name: Annotated[str | None, Option(help="The new project's name. Default: the repository's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Give a repository that shares a project its own, with the sessions that ran in it."""
    done = regroup(SplitProject(into=name), locate_folder(folder))
    _report_moved(done, as_json)
    if not as_json:
        say(
            "What was saved outside a session, or ran in a clone that is gone, has stayed. "
            f"`afterword projects move ID --to {shlex.quote(done.project)}` moves it."
        )


@app.command()
def confirm(name: Name, as_json: AsJson = False) -> None:
    """Say that a project's remotes belong together, so that `doctor` no longer points them out."""
    done = regroup(ConfirmProject(project=name))
    report(as_json, done, f"{done.project} stays one project, with {counted(len(done.remotes), 'remote')}.")


@app.command()
def accept(folder: Folder = None, yes: Yes = False, as_json: AsJson = False) -> None:
    """Let a repository's `.afterword` file name a project that is another repository's, or `general`."""
    if not (location := locate_folder(folder)).is_marked:
        raise InvalidInput(f"No {MARKER} file names a project for {location.root}.")
    if sys.stdin.isatty() and not yes:
        question = f"Let agents in {location.root} read and write all of {location.name}?"
        typer.confirm(printable(question), abort=True, err=True)
    done = regroup(AcceptMarker(), location)
    report(as_json, done, f"{location.root} and its clones now belong to {done.project}.")
    if done.was and not as_json:
        command = shlex.join(["afterword", "projects", "merge", done.was, done.project])
        say(f"What was captured there meanwhile is in {done.was}. `{command}` brings it along.")


@app.command()
def send(name: NameOrHere = None, as_json: AsJson = False) -> None:
    """In a team, send this folder's project from now on, or the one that had that name before you joined."""
    with connect() as connection:
        sent = send_project(connection, current_location(name))
    done = f"The team has the project {sent.name}, and this machine sends its sessions from now on."
    report(as_json, {"project": sent.name}, done)
    if sent.earlier_name and not as_json:
        export = shlex.join(["afterword", "export", "--project", sent.earlier_name])
        say(f"To bring what you stored before you joined: {export} | afterword import -")


def _report_moved(done: Moved, as_json: bool) -> None:
    counts = {"sessions": done.sessions, "records": done.records}
    what = f"{counted(done.sessions, 'session')} and {counted(done.records, 'record')}"
    text = f"Moved {what} from {', '.join(done.sources) or 'other projects'} to {done.project}."
    report(as_json, {"project": done.project, "from": done.sources} | counts, text)
