"""Starting and closing the episodes whose goal an agent states."""

import time

from ..learning.episodes import LISTED_FILES, edited_files
from ..model.errors import InvalidInput
from ..model.events import Outcome
from ..model.records import GOAL, Kind, Record
from ..protocol.episodes import CloseEpisodes, StartEpisode
from ..store.database import Database
from ..store.episodes import Which, close_goal, episode_statuses, is_open, observations_in, open_goal
from ..store.records import get_record, insert_record, reword_record
from ..text.compress import title_of
from ..text.excerpt import one_line
from .context import RequestContext

IMPORTANCE = 0.7
LINE_CHARS = 2_000


def get_episode(db: Database, record_id: str) -> Record:
    if (record := get_record(db, record_id)).kind is not Kind.EPISODE:
        raise InvalidInput(f"{record_id} is no episode. The `episode` tool lists them.")
    return record


def start(context: RequestContext, request: StartEpisode) -> Record:
    db, record_id = context.db, context.new_id
    now, goal = time.time(), one_line(request.goal, LINE_CHARS)
    insert_record(
        db,
        urgent=True,
        id=record_id,
        project=context.ensure_project(),
        session=context.ensure_session(),
        kind=Kind.EPISODE,
        type=GOAL,
        time=now,
        importance=IMPORTANCE,
        title=title_of(goal),
        text=f"Goal: {goal}",
    )
    open_goal(db, record_id, now)
    return get_record(db, record_id)


def close(context: RequestContext, request: CloseEpisodes) -> list[str]:
    """Closes episodes, and returns their ids."""
    db = context.db
    project, session, author = context.ensure_project(), context.ensure_session(), context.caller.author
    if request.episode:
        ids = [request.episode]
    elif request.abandoned:
        ids = [each.id for each in episode_statuses(db, project, session, author, Which.ABANDONED)]
    elif not (
        ids := [each.id for each in episode_statuses(db, project, session, author, Which.OPEN_HERE, 1)]
    ):
        raise InvalidInput("This session has no open episode. Start one, or give the `id` of another's.")
    for record_id in ids:
        _close(db, get_episode(db, record_id), request.outcome, request.summary)
    return ids


def _close(db: Database, episode: Record, outcome: Outcome | None, summary: str) -> None:
    if not is_open(db, episode.id):
        raise InvalidInput(f"{episode.id} is not open. Only an episode that was started can be closed, once.")
    close_goal(db, episode.id)
    observations = observations_in(db, episode.id)
    files = [file for file, _ in edited_files(observations).most_common(LISTED_FILES)]
    lines = {"Files": ", ".join(files), "Outcome": outcome, "Summary": one_line(summary, LINE_CHARS)}
    reword_record(
        db,
        episode.id,
        urgent=True,
        text="\n".join([episode.text, *(f"{label}: {line}" for label, line in lines.items() if line)]),
        files=files,
        outcome=outcome,
        # When its work stopped, which for one that was left open is long before it is closed.
        time=[episode, *observations][-1].time.timestamp(),
    )
