"""The pages that find records: by a search, by a file, and by what they mention."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from ....shared.model import limits
from ....shared.model.errors import InvalidInput, NotFound
from ....shared.model.history import FileStory, SessionTask
from ....shared.model.memory_types import MEMORY_TYPES
from ....shared.model.records import Hit, Kind
from ....shared.protocol import pages
from ....shared.protocol.history import Blame
from ....shared.protocol.search import MODES, Show
from ....shared.text.compress import files_named
from ...client import client_on
from ...passages import snippet, stems
from .. import charts
from ..visits import At, Visit

HITS, LATEST = 20, 6
LAST_SEARCH_PAGE = (limits.RESULTS - 1) // HITS
LEAST_RELEVANCE = 0.005  # what would be shown as 0.00
SNIPPET_CHARS = 260
STORY_LIMIT = 15
_EVENT_TYPES = ("commit", "prompt", "reply", "command", "file_edit")
SEARCH_KINDS = (Kind.MEMORY, *MEMORY_TYPES, Kind.EPISODE, Kind.DOCUMENT, Kind.OBSERVATION, *_EVENT_TYPES)

routes = APIRouter()


@routes.get("/search")
def search(
    visit: At,
    q: str = "",
    kind: str = "",
    outcome: str = "",
    since: str = "",
    until: str = "",
    file: str = "",
    mode: str = MODES[0],
    everywhere: bool = False,
    page: Annotated[int, Query(ge=1, le=LAST_SEARCH_PAGE)] = 1,
) -> Response:
    given = {"kind": kind, "outcome": outcome, "since": since, "until": until, "file": file}
    filters: dict[str, Any] = {name: value or None for name, value in given.items()}
    try:
        hits, problem = _with_id(visit, q), ""
        hits = hits or client_on(visit.connection).search(
            q, page * HITS + 1, mode=mode, all_projects=everywhere, explain=True, **filters
        )
    except InvalidInput as error:  # shown in place of the results, so that typing can go on
        hits, problem = [], str(error)
    hits, words = [hit for hit in hits if _bears_on_it(hit)], stems(q)
    shown = [(hit, snippet(hit, words, SNIPPET_CHARS)) for hit in hits[(page - 1) * HITS : page * HITS]]
    return visit.show_page(
        "search",
        page,
        shown,
        asked=given | {"q": q, "mode": mode, "everywhere": everywhere},
        is_asked=bool(q or any(given.values())),
        choices={"kinds": SEARCH_KINDS, "modes": MODES},
        hits=shown,
        words=words,
        problem=problem,
        more=len(hits) > page * HITS and page < LAST_SEARCH_PAGE,
    )


@routes.get("/graph")
def graph(
    visit: At, focus: str = "", limit: Annotated[int, Query(ge=1, le=limits.RESULTS)] = STORY_LIMIT
) -> Response:
    if not (typed := focus.strip()):
        return _starting_points(visit, focus)
    path = typed.removeprefix("file:").replace("\\", "/").removeprefix("./")
    namesakes = visit.connection.send(pages.FindFiles(path=path)) if path.isprintable() else []
    if namesakes or files_named(path, None) == [path]:
        return _file(visit, focus, path, namesakes, limit)
    if not (found := visit.connection.send(pages.Graph(focus=typed))):
        return _starting_points(visit, focus)
    return visit.show("graph", focus=focus, found=found, drawing=charts.mention_map(found))


def _with_id(visit: Visit, typed: str) -> list[Hit]:
    """Returns the record whose id was typed, in whatever state and project."""
    if len(typed := typed.strip()) <= limits.NAME_CHARS and typed.isalnum():
        with suppress(NotFound):
            shown = visit.connection.send(Show(id=typed))
            return [Hit(**vars(shown.record), **vars(shown.background))]
    return []


def _bears_on_it(hit: Hit) -> bool:
    """Tells a hit from the nearest of unrelated records, which a search by meaning always has."""
    has_words = (hit.explanation or {}).get("keywords", 0) > 0
    return hit.relevance is None or hit.relevance >= LEAST_RELEVANCE or has_words


def _starting_points(visit: Visit, focus: str) -> Response:
    files = visit.connection.send(pages.BusiestFiles())
    latest = [each.record for each in visit.connection.send(pages.BrowseMemories()).rows[:LATEST]]
    return visit.show("graph", focus=focus, found=None, files=files, latest=latest)


def _file(visit: Visit, focus: str, path: str, namesakes: list[pages.NamedFile], limit: int) -> Response:
    """Shows the story of the one file that the path can mean, or else the files that it may."""
    meant = [each for each in namesakes if each.path == path]
    meant = meant or [each for each in namesakes if f"/{each.path}".lower().endswith(f"/{path}".lower())]
    if len(meant) > 1:
        return visit.show("file", focus=focus, story=None, others=meant)
    file = meant[0] if meant else pages.NamedFile(path=path, edits=0, sessions=0)
    story = visit.connection.send(Blame(path=file.path, limit=limit))
    others = [each for each in namesakes if each != file]
    longer = min(4 * limit, limits.RESULTS) if story.left_out and limit < limits.RESULTS else None
    values = {"file": file, "story": story, "entries": _by_date(story), "others": others, "longer": longer}
    return visit.show("file", focus=focus, is_named=bool(meant), **values)


def _by_date(story: FileStory) -> list[tuple[datetime, str, Hit | SessionTask]]:
    """Returns all that a story holds in one list, newest first, each with its time and what it is."""
    entries: list[tuple[datetime, str, Hit | SessionTask]] = [
        *((each.time, "task", each) for each in story.tasks),
        *((each.time, "commit", each) for each in story.commits),
        *((each.settlement.time, "outcome", each) for each in story.decisions if each.settlement),
        *((each.time, "memory", each) for each in (*story.decisions, *story.fixes) if not each.settlement),
    ]
    return sorted(entries, key=lambda each: each[0], reverse=True)
