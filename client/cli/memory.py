"""The commands that save, change and forget memories."""

import re
import sys
import time
from functools import partial
from typing import Annotated

import typer
from typer import Argument, Option

from ...config.settings import current_home
from ...shared.learning.limits import expiry_of
from ...shared.model.errors import InvalidInput, NotFound
from ...shared.model.records import GENERAL, Record
from ...shared.protocol.pages import ListDocuments, ProjectNames
from ..asking import ask
from ..client import Client
from ..connection import current_location
from . import changes
from .options import AsJson, DryRun, ProjectOption, parsed_metadata
from .output import complain, console, print_json, printable, report, table
from .render import PROJECTS_HINT
from .several import JoinedIds, change_each, ids_in, unknown_among


def _refuse_option(text: str | None) -> str | None:
    """Refuses a mistyped option, such as -h, which a command that takes any text would otherwise save."""
    if text and re.fullmatch(r"--?[A-Za-z?][\w-]*(=\S*)?", text):
        raise typer.BadParameter(f"{text} is no option of this command, and too little to save.")
    return text


TextToSave = Annotated[str, Argument(metavar="TEXT", callback=_refuse_option)]
Metadata = Annotated[
    list[str] | None,
    Option("--metadata", "--meta", help="KEY=VALUE, or a JSON object. May be repeated.", metavar="DATA"),
]


def remember(
    text: TextToSave,
    project: ProjectOption = None,
    scope: Annotated[str, Option(help="project, or general to be seen from every project.")] = "project",
    metadata: Metadata = None,
    trigger: Annotated[list[str] | None, Option(help="Such as bash:deploy. May be repeated.")] = None,
    guard: Annotated[bool, Option("--guard", help="Stop a matching call, once in a session.")] = False,
    expires: Annotated[
        str | None, Option(metavar="DATE", help="Its last day, or a duration such as 7d.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save a memory."""
    with Client(project) as memory:
        record = memory.remember(
            text,
            scope=scope,
            metadata=parsed_metadata(metadata),
            triggers=trigger or (),
            expires=expires,
            guard=guard,
        )
    whose = ", for you alone" if record.personal else ""
    done = f"Remembered in {record.project} as {record.id}{whose}."
    if not record.expires and expiry_of(text, time.time()):
        done += " It names a time, but only `--expires` makes a memory that you save expire."
    report(as_json, record, done + changes.replacements(record))


def edit(
    id: JoinedIds,
    text: Annotated[str | None, Argument(metavar="TEXT", callback=_refuse_option)] = None,
    metadata: Metadata = None,
    scope: Annotated[
        str | None, Option(help="Move a memory to general, or to this folder's project.")
    ] = None,
    project: Annotated[str | None, Option(help="Move a memory to this project.")] = None,
    as_json: AsJson = False,
) -> None:
    """Replace a record's text, or move memories to another scope. The old text is kept as a version."""
    if text is not None and len(ids_in(id)) > 1:
        raise InvalidInput(
            "A new text is for one record. Several take `--metadata`, `--scope` or `--project`."
        )
    scope = scope or ("project" if project else None)
    if project and project.lower() != GENERAL and not ask(ProjectNames(), current_location(project)).here:
        raise NotFound(f"No project is called {project}. {PROJECTS_HINT} `projects move` can begin one.")

    def describe(record: Record) -> str:
        where = f" It is in {record.project}{', for you alone' if record.personal else ''}." if scope else ""
        return f"Edited {record.id}.{where}"

    with Client(project) as memory:
        if text and re.fullmatch(r"\w{1,16}", text) and not unknown_among(memory, [text]):
            raise InvalidInput(f"{text} is an id, and no new text. Join several ids with commas: {id},{text}")
        change = partial(memory.edit, text=text, metadata=parsed_metadata(metadata), scope=scope)
        change_each(memory, [id], change, describe, as_json=as_json)


def forget(
    id: Annotated[list[str] | None, Argument(metavar="ID")] = None,
    session: Annotated[str | None, Option(help="A whole session, in place of an id.")] = None,
    project: Annotated[str | None, Option(help="A whole project, or the session's project.")] = None,
    purge: Annotated[bool, Option("--purge", help="Also erase the bytes from every file.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Remove records, a session or a project. On a terminal, it shows what would go and asks first."""
    ids = ids_in(*id) if id else None
    with Client() as memory:
        remove = partial(memory.forget, ids, session=session, project=None if ids else project, purge=purge)
        asks = sys.stdin.isatty() and not (yes or dry_run)
        if asks:
            complain(changes.forget_foreseen(remove(dry_run=True), purge=purge))
            typer.confirm("Purge it?" if purge else "Forget it?", abort=True, err=True)
        done = remove(dry_run=dry_run)
    describe = changes.forget_foreseen if dry_run else changes.forget_done
    report(as_json, done, describe(done, purge=purge))


def documents(project: ProjectOption = None, as_json: AsJson = False) -> None:
    """List the knowledge base's files that a project sees."""
    found = ask(ListDocuments(), current_location(project))
    if as_json:
        return print_json(found)
    if not found:
        home = current_home()
        return complain(f"No documents. Put Markdown in standards/, languages/ or projects/ of {home.root}.")
    rows = table("file", "scope", "sections", "", numeric=("sections",))
    for each in found:
        problem = f"it {each.problem}" if each.problem else ""
        rows.add_row(printable(each.path), each.project, f"{each.sections:,}", problem)
    return console().print(rows)
