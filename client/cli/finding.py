"""The commands that find records and show them."""

from typing import Annotated

from typer import Argument, Option

from ...shared.model.records import Hit
from ...shared.protocol.fields import clean_id
from ...shared.protocol.search import Show
from ..asking import ask
from ..client import Client, client_on
from ..connection import connect, current_location, project_in_words
from ..history.periods import recap_for_query
from .history import print_recap
from .options import AsJson, Id, ProjectOption, Since, Until, parsed_metadata
from .output import complain, print_json
from .render import print_hits, print_record

Limit = Annotated[int, Option(help="How many hits at most.")]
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
            where=parsed_metadata(where),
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


def _report(hits: list[Hit], as_json: bool, nothing: str, query: str = "", marked: str | None = None) -> None:
    if as_json:
        print_json(hits)
    elif hits:
        print_hits(hits, query, marked=marked)
    else:
        complain(nothing)
