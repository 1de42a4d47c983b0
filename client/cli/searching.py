"""The `search` command. It is run most often, so it loads neither the client nor any other command."""

from typing import Annotated

from typer import Argument, Option

from ...shared.model.events import Outcome
from ...shared.protocol.search import GROUPINGS, KINDS, MODES, Filters, Search, normalised_kinds
from ..connection import connect_directly, current_location, project_in_words
from ..history.periods import recap_for_query
from ..search_times import search_times
from .options import AsJson, Limit, ProjectOption, Since, Until, offering, parsed_metadata
from .output import print_json
from .render import PROJECTS_HINT, note_if_all_general, print_found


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
    with connect_directly(current_location(project)) as connection:
        asked_in = connection.at(None) if all_projects else connection
        if is_plain and (recap := recap_for_query(asked_in, query, since, until)):
            from .history import print_recap  # here, since few searches need it

            return print_recap(recap, project, all_projects=all_projects)
        now, start, end = search_times(as_of, since, until)
        filters = Filters(
            since=start,
            until=end,
            kinds=normalised_kinds(kind),
            outcome=outcome,
            agent=agent,
            session=session,
            file=file,
            where=parsed_metadata(where) or {},
        )
        request = Search(
            query=query,
            limit=limit,
            by=by,
            mode=mode,
            filters=filters,
            as_of=now,
            min_relevance=min_relevance,
            explain=explain,
        )
        hits = asked_in.send(request) or []
    if as_json:
        return print_json(hits)
    where_searched = "any project" if all_projects else project_in_words(project)
    print_found(hits, f"Nothing found in {where_searched}. {PROJECTS_HINT}", query)
    return note_if_all_general(hits, project)
