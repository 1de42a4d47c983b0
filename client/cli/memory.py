"""The commands that ask and change the memory."""

import json
import re
import sys
import time
from functools import partial
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ...config.settings import current_home
from ...shared.learning.limits import expiry_of
from ...shared.model.errors import InvalidInput
from ...shared.model.records import Hit
from ...shared.protocol.fields import clean_id
from ...shared.protocol.pages import ListDocuments
from ...shared.protocol.search import Show
from ..asking import ask
from ..client import Client, client_on
from ..connection import connect, current_location, project_in_words
from ..history.periods import recap_for_query
from . import changes
from .history import print_recap
from .options import AsJson, DryRun, Id, ProjectOption, Since, Until
from .output import complain, console, print_json, printable, report, table
from .render import print_hits, print_record


def _refuse_option(text: str | None) -> str | None:
    """Refuses a mistyped option, such as -h, which a command that takes any text would otherwise save."""
    if text and re.fullmatch(r"--?[A-Za-z?][\w-]*(=\S*)?", text):
        raise typer.BadParameter(f"{text} is no option of this command, and too little to save.")
    return text


Limit = Annotated[int, Option(help="How many hits at most.")]
TextToSave = Annotated[str, Argument(metavar="TEXT", callback=_refuse_option)]
Metadata = Annotated[
    list[str] | None,
    Option("--metadata", "--meta", help="KEY=VALUE, or a JSON object. May be repeated.", metavar="DATA"),
]

_PROJECTS_HINT = "`afterword projects` lists the projects."


def search(
    query: Annotated[str, Argument(metavar="QUERY")] = "",
    project: ProjectOption = None,
    limit: Limit = 10,
    by: Annotated[str, Option(help="record, or session for one hit from each.")] = "record",
    mode: Annotated[str, Option(help="hybrid, keyword, vector or rrf.")] = "hybrid",
    since: Since = None,
    until: Until = None,
    kind: Annotated[list[str] | None, Option(help="memory, prompt, command... May be repeated.")] = None,
    outcome: Annotated[str | None, Option(help="success, failure or interrupted.")] = None,
    agent: Annotated[str | None, Option(help="Such as claude-code.")] = None,
    session: Annotated[str | None, Option(help="Its id, or the first 8 characters.")] = None,
    file: Annotated[str | None, Option(help="Only records that name this file.")] = None,
    where: Annotated[list[str] | None, Option(help="Metadata, as KEY=VALUE. May be repeated.")] = None,
    all_projects: Annotated[bool, Option("--all-projects", help="Search every project.")] = False,
    as_of: Annotated[str | None, Option(help="When the question is asked. Default: now.")] = None,
    min_relevance: Annotated[float, Option(help="0 to 1; 0.5 keeps what is really relevant.")] = 0,
    explain: Annotated[bool, Option("--explain", help="Show each signal's share.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search a project's memories and past sessions. With filters and no query, list the newest.

    A question with no topic, such as "what did we do yesterday", gets a recap.
    """
    is_plain = not (as_json or kind or outcome or agent or session or file or where or as_of or explain)
    with connect(current_location(project)) as connection:
        asked_in = connection.at(None) if all_projects else connection
        if is_plain and (recap := recap_for_query(asked_in, query, since, until)):
            return print_recap(recap, project, all_projects=all_projects)
        hits = client_on(connection).search(
            query,
            limit,
            by=by,
            mode=mode,
            since=since,
            until=until,
            kind=kind,
            outcome=outcome,
            agent=agent,
            session=session,
            file=file,
            where=_parsed(where),
            all_projects=all_projects,
            as_of=as_of,
            min_relevance=min_relevance,
            explain=explain,
        )
    where_searched = "any project" if all_projects else project_in_words(project)
    return _report(hits, as_json, f"Nothing found in {where_searched}. {_PROJECTS_HINT}", query)


def timeline(
    id: Id, limit: Annotated[int, Option(help="How many on each side.")] = 5, as_json: AsJson = False
) -> None:
    """Show what happened just before and after a record."""
    with Client() as memory:
        _report(memory.timeline(id, limit), as_json, "Nothing happened around it.", marked=clean_id(id))


def related(id: Id, limit: Limit = 10, as_json: AsJson = False) -> None:
    """Show records about the same files, symbols, commands or errors, and a failure's fix."""
    with Client() as memory:
        _report(memory.related(id, limit), as_json, "Nothing is linked to it.")


def list_records(
    project: ProjectOption = None,
    limit: Annotated[int | None, Option(help="How many at most.")] = None,
    kind: Annotated[str, Option(help="memory, episode, observation or document.")] = "memory",
    state: Annotated[str, Option(help="current, archived, superseded or candidate.")] = "current",
    as_json: AsJson = False,
) -> None:
    """List a project's current memories, newest first."""
    with Client(project) as memory:
        hits = memory.list(limit, kind=kind, state=state)
    _report(hits, as_json, f"No {state} {kind} in {project_in_words(project)}. {_PROJECTS_HINT}")


def remember(
    text: TextToSave,
    project: ProjectOption = None,
    scope: Annotated[str, Option(help="project, or general to be seen from every project.")] = "project",
    metadata: Metadata = None,
    trigger: Annotated[list[str] | None, Option(help="Such as bash:deploy. May be repeated.")] = None,
    guard: Annotated[bool, Option("--guard", help="Stop a matching call, once in a session.")] = False,
    expires: Annotated[str | None, Option(metavar="DATE", help="Its last day.")] = None,
    as_json: AsJson = False,
) -> None:
    """Save a memory."""
    with Client(project) as memory:
        record = memory.remember(
            text,
            scope=scope,
            metadata=_parsed(metadata),
            triggers=trigger or (),
            expires=expires,
            guard=guard,
        )
    whose = ", for you alone" if record.personal else ""
    done = f"Remembered in {record.project} as {record.id}{whose}."
    if not record.expires and expiry_of(text, time.time()):
        done += " It names a time, but only `--expires` makes a memory that you save expire."
    report(as_json, record, done + changes.replacements(record))


def show(id: Id, as_json: AsJson = False) -> None:
    """Show a record in full: where it came from and what happened to it."""
    shown = ask(Show(id=id))
    if not as_json:
        return print_record(shown)
    vitality = vars(shown.vitality) if shown.vitality else {}
    derived = {"derived_triggers": shown.derived_triggers}
    return print_json(
        shown.record.to_dict() | shown.background.background_dict() | vars(shown.story) | vitality | derived
    )


def edit(
    id: Id,
    text: Annotated[str | None, Argument(metavar="[TEXT]", callback=_refuse_option)] = None,
    metadata: Metadata = None,
    scope: Annotated[
        str | None, Option(help="Move a memory to general, or to this folder's project.")
    ] = None,
    project: Annotated[str | None, Option(help="Move a memory to this project.")] = None,
    as_json: AsJson = False,
) -> None:
    """Replace a record's text, or move a memory to another scope. The old text is kept as a version."""
    scope = scope or ("project" if project else None)
    with Client(project) as memory:
        record = memory.edit(id, text, metadata=_parsed(metadata), scope=scope)
    where = f" It is in {record.project}{', for you alone' if record.personal else ''}." if scope else ""
    report(as_json, record, f"Edited {record.id}.{where}")


def forget(
    id: Annotated[str | None, Argument(metavar="[ID]")] = None,
    session: Annotated[str | None, Option(help="A whole session, in place of an id.")] = None,
    project: Annotated[str | None, Option(help="A whole project, or the session's project.")] = None,
    purge: Annotated[bool, Option("--purge", help="Also erase the bytes from every file.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Remove a record, a session or a project. On a terminal, it shows what would go and asks first."""
    with Client() as memory:
        remove = partial(memory.forget, id, session=session, project=None if id else project, purge=purge)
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


def _report(hits: list[Hit], as_json: bool, nothing: str, query: str = "", marked: str | None = None) -> None:
    if as_json:
        print_json(hits)
    elif hits:
        print_hits(hits, query, marked=marked)
    else:
        complain(nothing)


def _parsed(options: list[str] | None) -> dict[str, Any] | None:
    if not options:
        return None
    metadata: dict[str, Any] = {}
    for option in options:
        key, equals, value = option.partition("=")
        try:
            if option.lstrip().startswith("{"):
                metadata |= json.loads(option)
            elif equals and key.strip():
                metadata[key.strip()] = value
            else:
                raise ValueError("there is no KEY=")
        except ValueError as error:
            raise InvalidInput(f"Metadata is KEY=VALUE or a JSON object: {error}.") from None
    return metadata
