"""The commands that find records and show them."""

from typing import Annotated, Any

from typer import Argument, Option

from ...shared.model.errors import InvalidInput
from ...shared.model.events import ObservationType, Outcome
from ...shared.model.records import Hit, Kind, State
from ...shared.protocol.search import GROUPINGS, KINDS, MODES, TYPES, Show, normalised_kinds
from ...shared.protocol.story import ShownRecord
from ..client import Client, client_on
from ..connection import connect, current_location, project_in_words
from ..history.periods import recap_for_query
from .history import print_recap
from .options import AsJson, ProjectOption, Since, Until, offering, parsed_metadata
from .output import complain, print_json
from .render import print_hits, print_record
from .several import Ids, for_each

Limit = Annotated[int, Option(help="How many hits at most.")]
_PROJECTS_HINT = "`afterword projects` lists the projects."


def search(
    query: Annotated[str, Argument(metavar="QUERY")] = "",
    project: ProjectOption = None,
    limit: Limit = 10,
    by: Annotated[
        str, Option(help="record, or session for one hit from each.", autocompletion=offering(GROUPINGS))
    ] = "record",
    mode: Annotated[
        str, Option(help="hybrid, keyword, vector or rrf.", autocompletion=offering(MODES))
    ] = "hybrid",
    since: Since = None,
    until: Until = None,
    kind: Annotated[
        list[str] | None,
        Option(help="memory, prompt, command... May be repeated.", autocompletion=offering(KINDS)),
    ] = None,
    outcome: Annotated[
        str | None, Option(help="success, failure or interrupted.", autocompletion=offering(Outcome))
    ] = None,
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
    if as_json:
        return print_json(hits)
    where_searched = "any project" if all_projects else project_in_words(project)
    return _print(hits, f"Nothing found in {where_searched}. {_PROJECTS_HINT}", query)


def timeline(
    id: Ids, limit: Annotated[int, Option(help="How many on each side.")] = 5, as_json: AsJson = False
) -> None:
    """Show what happened just before and after each of these records."""

    def tell(record_id: str, hits: list[Hit]) -> None:
        _print(hits, f"Nothing happened around {record_id}.", marked=record_id)

    with Client() as memory:
        for_each(memory, id, lambda each: memory.timeline(each, limit), tell, as_json=as_json, spaced=True)


def related(id: Ids, limit: Limit = 10, as_json: AsJson = False) -> None:
    """Show records about the same files, symbols, commands or errors, and a failure's fix."""

    def tell(record_id: str, hits: list[Hit]) -> None:
        _print(hits, f"Nothing is linked to {record_id}.")

    with Client() as memory:
        for_each(memory, id, lambda each: memory.related(each, limit), tell, as_json=as_json, spaced=True)


def list_records(
    project: ProjectOption = None,
    limit: Annotated[int | None, Option(help="How many at most.")] = None,
    types: Annotated[
        list[str] | None,
        Option(
            "--type",
            metavar="TYPE",
            help="rule, decision, fix, prompt... May be repeated.",
            autocompletion=offering(TYPES),
        ),
    ] = None,
    kind: Annotated[
        str | None,
        Option(
            help="memory, episode, observation or document. Default: memory, or that of `--type`.",
            autocompletion=offering(Kind),
        ),
    ] = None,
    state: Annotated[
        str, Option(help="current, archived, superseded or candidate.", autocompletion=offering(State))
    ] = "current",
    as_json: AsJson = False,
) -> None:
    """List a project's current memories, newest first."""
    types = normalised_kinds(types)
    with Client(project) as memory:
        hits = memory.list(limit, kind=(kind := kind or _kind_of(types)), state=state, type=types)
    if as_json:
        return print_json(hits)
    wanted = " or ".join(types).replace("_", " ") or kind
    return _print(hits, f"No {state} {wanted} in {project_in_words(project)}. {_PROJECTS_HINT}")


def show(id: Ids, as_json: AsJson = False) -> None:
    """Show records in full: where each came from and what happened to it."""
    with connect() as connection:
        for_each(
            client_on(connection),
            id,
            lambda each: connection.send(Show(id=each)),
            lambda _, shown: print_record(shown),
            as_json=as_json,
            spaced=True,
            plain=_with_its_story,
        )


def _kind_of(types: list[str]) -> Kind:
    are_observed = {each in tuple(ObservationType) for each in types if each in TYPES}
    if len(are_observed) > 1:
        raise InvalidInput("Types of memories and of observations cannot be listed together. Name one sort.")
    return Kind.OBSERVATION if any(are_observed) else Kind.MEMORY


def _with_its_story(shown: ShownRecord) -> dict[str, Any]:
    vitality = vars(shown.vitality) if shown.vitality else {}
    derived = {"derived_triggers": shown.derived_triggers}
    return (
        shown.record.to_dict() | shown.background.background_dict() | vars(shown.story) | vitality | derived
    )


def _print(hits: list[Hit], nothing: str, query: str = "", marked: str | None = None) -> None:
    if hits:
        print_hits(hits, query, marked=marked)
    else:
        complain(nothing)
