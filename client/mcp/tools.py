"""The tools. A docstring is the description that the agent reads, and pays for in every session."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal, NotRequired

from mcp.server.mcpserver import Context
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from ...ops.health.status import read_status
from ...shared.model.errors import InvalidInput
from ...shared.model.events import Outcome
from ...shared.model.records import Hit, Kind
from ...shared.model.usefulness import Rating
from ...shared.protocol.changes import Update
from ...shared.protocol.episodes import (
    CloseEpisodes,
    ListEpisodes,
    PrepareSynthesis,
    StartEpisode,
    Synthesise,
)
from ...shared.protocol.pages import ListDocuments
from ...shared.protocol.search import Consult, Filters, Search, Show, normalised_kinds
from ...shared.protocol.serving import Lessons, ListUnrated
from ...shared.text.moments import span_of
from ..history.files import ask_blame
from ..history.periods import recap_for_query
from ..history.story_text import story_lines
from ..history.wording import FOR_AN_AGENT
from ..web.launcher import links_to_ui
from . import reports
from .calling import ToolSession, transport
from .lines import in_full, listing

ToolRequest = Context[Any, Any]
SuccessOrFailure = Literal["success", "failure"]

MAX_RESULTS = 50
EPISODES_LISTED = 15
NEIGHBOUR_CHARS = 160


class RatingArgument(TypedDict):
    id: str
    rating: Rating
    evidence: NotRequired[str]


def search(
    request: ToolRequest,
    query: str,
    limit: int = 8,
    kind: str = "",
    since: str = "",
    file: str = "",
    outcome: Outcome | None = None,
    all_projects: bool = False,
) -> str:
    """Search memories, past sessions, commits and documents for what your context lacks. kind: memory,
    episode, commit, prompt, command... since: a date, 7d. An empty query lists the newest."""
    if not (query.strip() or kind or since or file or outcome):
        raise InvalidInput("Give a query, or a filter such as `kind` to list the newest.")
    call = _call(request, needs_project=not all_projects)
    connection = call.connection.at(None) if all_projects else call.connection
    kinds = normalised_kinds(kind or None)
    is_plain = not (file or outcome) and kinds in ([], [Kind.EPISODE])
    if is_plain and (asked := recap_for_query(connection, query, since)):
        return reports.recap(asked, None if all_projects else call.project)
    filters = Filters(
        since=span_of(since, datetime.now().astimezone())[0].timestamp() if since else None,
        kinds=kinds,
        outcome=outcome,
        file=file or None,
    )
    found = connection.send(Consult(search=Search(query=query, limit=_limit(limit), filters=filters)))
    text = reports.matches(found, query, None if all_projects else call.project)
    return call.served(text, found.strong + found.weak)


def recap(request: ToolRequest, since: str = "", until: str = "") -> str:
    """What was done, decided and left open, by day. Default: the latest week."""
    call = _call(request)
    return reports.recap(call.memory.recap(since or None, until or None), call.project)


def blame(request: ToolRequest, file: str, limit: int = 6) -> str:
    """Why a file is as it is: its commits, sessions, decisions and fixes. file: PATH or PATH:LINE."""
    call = _call(request)
    story = ask_blame(call.connection, file, None, _limit(limit), call.working_folder())
    of_line = story.line.decisions if story.line else []
    text = "\n".join(filter(None, story_lines(story, FOR_AN_AGENT)))
    return call.served(text, [*of_line, *story.decisions, *story.fixes])


def lessons(request: ToolRequest, query: str = "", limit: int = 5) -> str:
    """What to do, avoid and know: for a task, or the whole project. limit is per group."""
    call = _call(request)
    reply = call.connection.send(Lessons(query=query, limit=_limit(limit)))
    found = call.served(reports.by_stance(reply), reply.records, reply.exploring)
    return found or f"No lessons{' on that' if query.strip() else ''} in {call.project}."


def show(request: ToolRequest, id: str, around: int = 2) -> str:
    """A record in full, with sources and neighbours."""
    call = _call(request)
    shown = call.connection.send(Show(id=id, around=around and _limit(around, "around")))
    record, nearby = shown.record, shown.timeline
    if shown.background.commit:
        nearby = []
    elif record.kind is not Kind.DOCUMENT:  # a record outside any session has only chance neighbours
        nearby = [each for each in nearby if each.kind is Kind.OBSERVATION or each.id == record.id]
    at = next((at for at, each in enumerate(nearby) if each.id == record.id), 0)
    sides = {"Before": nearby[:at], "After": nearby[at + 1 :]}
    lines = [f"{name}:\n{listing(side, chars=NEIGHBOUR_CHARS)}" for name, side in sides.items() if side]
    return call.served("\n".join([in_full(shown), *lines]), [Hit(**vars(record) | vars(shown.background))])


def observe(request: ToolRequest, text: str, outcome: SuccessOrFailure | None = None) -> str:
    """Note what you tried or found that tool calls do not show."""
    return f"Recorded as {_call(request).memory.observe(text, outcome=outcome).id}."


def remember(
    request: ToolRequest,
    text: str,
    scope: Literal["project", "general"] = "project",
    triggers: list[str] | None = None,
) -> str:
    """Save a lasting fact, rule or lesson, worded to stand alone. triggers bring it at a tool call:
    bash:TEXT, path:TEXT, tool:NAME, skill:NAME, write:large."""
    call = _call(request, needs_project=scope != "general")
    record = call.memory.remember(text, scope=scope, triggers=triggers or ())
    return reports.kept("Remembered", record, text)


def update(request: ToolRequest, id: str, text: str = "", triggers: list[str] | None = None) -> str:
    """Replace a memory's text or triggers."""
    if not text and triggers is None:
        raise InvalidInput("Give the new `text`, the new `triggers` or both.")
    record = _call(request).connection.send(Update(id=id, text=text, triggers=triggers))
    return reports.kept("Updated", record, text or record.text)


def forget(request: ToolRequest, id: str) -> str:
    """Delete a record and what came from it, for good."""
    return reports.forgotten(_call(request).memory.forget(id))


def rate(request: ToolRequest, ratings: list[RatingArgument] | None = None) -> str:
    """Rate served memories, or list the unrated. cited: quoted. shaped: guided you. overlooked:
    should have been used. All but ignored need evidence."""
    call = _call(request)
    if ratings:
        call.memory.rate(ratings)
    waiting = listing(call.connection.send(ListUnrated()))
    done = f"Rated {len(ratings)}. " if ratings else ""
    return done + (f"Awaiting a rating:\n{waiting}" if waiting else "Nothing awaits a rating.")


def episode(
    request: ToolRequest,
    action: Literal["start", "close", "list", "reconcile"],
    goal: str = "",
    outcome: Outcome | None = None,
    summary: str = "",
    id: str = "",
) -> str:
    """Mark work with a goal. close takes outcome and summary, for your latest or id. reconcile lists those
    left open; with an outcome, it closes them or id."""
    call = _call(request)
    if action == "start":
        if not goal.strip():
            raise InvalidInput("`start` takes a `goal`.")
        started = call.connection.send(StartEpisode(goal=goal))
        return f"Started {started.id}. Close it when the goal is met or dropped."
    closed = ""
    if action == "close" or (action == "reconcile" and (outcome or id)):
        closing = CloseEpisodes(episode=id, abandoned=action == "reconcile", outcome=outcome, summary=summary)
        ids = call.connection.send(closing)
        closed = f"Closed {', '.join(ids) or 'none'}."
    if action == "close":
        return closed
    listed = call.connection.send(ListEpisodes(left_open=action == "reconcile", limit=EPISODES_LISTED))
    if action == "reconcile":
        return f"{closed} {reports.left_open(listed)}".lstrip()
    found = call.served(reports.episodes(listed), [each.record for each in listed if not each.own])
    return found or f"No episodes in {call.project}."


def synthesis_context(request: ToolRequest, episode: str = "") -> str:
    """A finished episode to draw lessons from. Default: the next due."""
    return reports.synthesis_context(_call(request).connection.send(PrepareSynthesis(episode=episode)))


def synthesize(
    request: ToolRequest,
    episode: str,
    decision: Literal["new", "augment", "merge", "ignore"],
    text: str = "",
    ids: list[str] | None = None,
    outcome: SuccessOrFailure | None = None,
    triggers: list[str] | None = None,
) -> str:
    """Decide on an episode. new saves text as a lesson (success: do, failure: avoid). augment backs the
    memory in ids; merge folds ids into the first; text rewords either."""
    decided = Synthesise(
        episode=episode, decision=decision, text=text, ids=ids or [], outcome=outcome, triggers=triggers or []
    )
    if not (kept := _call(request).connection.send(decided)):
        return "Passed over; nothing was saved."
    [record] = kept
    verb = {"new": "Remembered", "augment": "Augmented", "merge": "Merged"}[decision]
    return reports.kept(verb, record, text or record.text)


def consolidate(request: ToolRequest, dry_run: bool = False) -> str:
    """Learn from recent work now, and archive what has faded."""
    done = _call(request).memory.consolidate(dry_run=dry_run)
    counts = ", ".join(f"{what} {count}" for what, count in done.items() if count)
    return f"{'Would do' if dry_run else 'Done'}: {counts}." if counts else "There was nothing to do."


def status(request: ToolRequest) -> str:
    """Whether the memory works, and what it holds."""
    line = transport()
    report = read_status(line.home, line.settings)
    if not report.healthy:  # asking the stack would start it, or wait for it
        return reports.health(report)
    call = _call(request, needs_project=False)
    documents = call.connection.send(ListDocuments())
    return f"{reports.health(report)}\n{reports.holdings(call.project, documents)}"


def open_ui(request: ToolRequest) -> str:
    """Start the web UI. Give the user its link."""
    return links_to_ui(_call(request, needs_project=False).connection).for_a_browser()


def _call(request: ToolRequest, *, needs_project: bool = True) -> ToolSession:
    return ToolSession(request.request_context, needs_project=needs_project)


def _limit(limit: int, name: str = "limit") -> int:
    if not 1 <= limit <= MAX_RESULTS:
        raise InvalidInput(f"`{name}` is a whole number from 1 to {MAX_RESULTS}.")
    return limit


READING: tuple[Callable[..., str], ...] = (search, recap, blame, lessons, show, synthesis_context, status)
REPLACING: tuple[Callable[..., str], ...] = (update, forget, synthesize, consolidate)  # the others only add
ALL = (*READING, remember, update, forget, observe, rate, episode, synthesize, consolidate, open_ui)
