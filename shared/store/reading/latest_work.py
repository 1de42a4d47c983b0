"""Reading the sessions that a person last worked in, and of each only the end, since a hook is waiting."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from ...learning.work import HANDED_PLANS
from ...model.events import Outcome
from ...model.records import Kind, Record
from ...text.todos import CHANGE, WHOLE_LIST
from ..database import IN_LIST, Database, first_column

LATEST_STEPS = 150  # observations of any type
LATEST_COMMANDS = 30
SEARCHED_STEPS = 1_500  # among which prompts and to-dos are looked for
_PAGE = 40

_IS_ASKED = f"""(type = 'prompt' OR type = 'other' AND tool IS NULL AND metadata != '{{}}'
    AND ({" OR ".join(f"text GLOB '{each}*'" for each in HANDED_PLANS)}))"""
_IS_TODO = f"type = 'other' AND tool IS NOT NULL AND (title GLOB '{WHOLE_LIST}*' OR title GLOB '{CHANGE}*')"


@dataclass(frozen=True, kw_only=True)
class SessionPlace:
    """Where and when a session last worked."""

    id: int
    agent: str
    branch: str | None
    root: str | None
    active_at: float
    has_ended: bool


def latest_sessions(
    db: Database, project: int, author: str | None, besides: int | None
) -> Iterator[SessionPlace]:
    """Yields the author's, the latest first. One whose episode was forgotten or put away is left out."""
    query = f"""SELECT id, agent, branch, root, active_at, ended_at IS NOT NULL AS has_ended FROM sessions s
        WHERE project = ? AND active_at IS NOT NULL AND author IS ? AND id IS NOT ?
        AND (episode IS NULL OR EXISTS (SELECT 1 FROM records WHERE id = s.episode AND state = 'current'))
        ORDER BY active_at DESC LIMIT {_PAGE} OFFSET ?"""
    for offset in count(step=_PAGE):
        rows = db.execute(query, (project, author, besides, offset)).fetchall()
        yield from (SessionPlace(**row) for row in rows)
        if len(rows) < _PAGE:
            return


def is_attended(db: Database, session: int) -> bool:
    """Tells whether a person asked for anything in the session."""
    query = f"SELECT 1 FROM records WHERE session = ? AND {_IS_ASKED} AND state = 'current' LIMIT 1"
    return bool(first_column(db, query, session))


def end_of_session(db: Database, session: int, *, prompts: int, steps: int = LATEST_STEPS) -> list[Record]:
    """Returns a session's last steps, prompts and to-dos in order, with only the text that tells of its work.

    A call that was repeated stands where it was last made.
    """
    query = f"""SELECT seq, type, tool IS NOT NULL, {_IS_ASKED}, {_IS_TODO}, title GLOB '{WHOLE_LIST}*'
        FROM records WHERE session = ? AND +kind = 'observation' AND state = 'current'
        ORDER BY time DESC, seq DESC LIMIT {SEARCHED_STEPS}"""
    worded: list[int] = []
    bare: list[int] = []
    commands, lists = LATEST_COMMANDS, 2  # a repeat of the list before the last may be the latest
    leads_to_prompt = False
    for at, (seq, type_, is_call, is_asked, is_todo, is_list) in enumerate(db.execute(query, (session,))):
        is_answered, leads_to_prompt = leads_to_prompt and type_ == "reply", leads_to_prompt and not is_call
        if is_answered:
            leads_to_prompt = False
            worded.append(seq)
        elif is_asked and (prompts > 0 or at < steps):
            prompts, leads_to_prompt = prompts - 1, True
            worded.append(seq)
        elif is_todo and lists:
            lists -= is_list
            worded.append(seq)
        elif at < steps and (type_ == "reply" or (type_ == "command" and commands)):
            commands -= type_ == "command"
            worded.append(seq)
        elif at < steps and is_call:
            bare.append(seq)
    return _observations(db, worded, bare)


def _observations(db: Database, worded: list[int], bare: list[int]) -> list[Record]:
    last_made = "SELECT max(time) FROM repeats WHERE record = r.id"
    select = f"""SELECT seq, id, type, tool, outcome, metadata, files,
        CASE WHEN count > 1 THEN max(time, coalesce(({last_made}), 0)) ELSE time END AS at"""
    query = f"""{select}, title, text, command FROM records r WHERE seq {IN_LIST}
        UNION ALL {select}, '', '', NULL FROM records r WHERE seq {IN_LIST} ORDER BY at, seq"""
    return [
        Record(
            id=id_,
            kind=Kind.OBSERVATION,
            type=type_,
            title=title,
            text=text,
            project="",
            time=datetime.fromtimestamp(at, UTC),
            tool=tool,
            command=command,
            files=json.loads(files) if type_ == "file_edit" else [],
            outcome=outcome and Outcome(outcome),
            metadata=json.loads(metadata) if metadata != "{}" else {},
        )
        for _, id_, type_, tool, outcome, metadata, files, at, title, text, command in db.execute(
            query, (json.dumps(worded), json.dumps(bare))
        )
    ]


def files_edited_in(db: Database, session: int, limit: int) -> list[str]:
    """Returns the checkout's files that a session edited, the latest first."""
    query = """SELECT file.value FROM (SELECT files, time FROM records WHERE session = ?
        AND type = 'file_edit' AND outcome = 'success' AND state = 'current' ORDER BY time DESC LIMIT ?) edit,
        json_each(edit.files) file
        WHERE substr(file.value, 1, 1) NOT IN ('/', '~') GROUP BY file.value ORDER BY max(time) DESC"""
    return first_column(db, query, session, limit)


def statements_from(db: Database, turns: list[str]) -> list[tuple[str, str, str]]:
    """Returns the turn, the state and the text of each memory that a person stated in one of these turns."""
    query = f"""SELECT source, state, text FROM sources s CROSS JOIN records r ON r.id = s.record
        WHERE source {IN_LIST} AND kind = 'memory' AND origin = 'stated' ORDER BY r.seq"""
    return [row[:] for row in db.execute(query, (json.dumps(turns),))]


def files_of_commits(db: Database, commits: list[str]) -> set[str]:
    return set(first_column(db, f"SELECT path FROM commit_files WHERE record {IN_LIST}", json.dumps(commits)))
