"""Reading the sessions that a person last worked in, and of each only the end, since a hook is waiting."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from ...learning.work import HANDED_PLANS, INQUIRY_CALLS
from ...model.events import Outcome
from ...model.records import Kind, Record
from ...text.todos import CHANGE, WHOLE_LIST
from ..database import IN_LIST, Database, first_column, scalar

LATEST_COMMANDS = 30
LATEST_COMMITS = 8
LEAST_PROMPTS = 2
TALK_SEARCHED = 200
_SAME_MOMENT_SECONDS = 0.001  # the prompt in hand may be stored already
_PAGE = 40

_MAY_COMMIT = "(instr(command, 'git commit') OR instr(command, ' commit -'))"
_IS_ASKED = f"""(type = 'prompt' OR type = 'other' AND tool IS NULL AND metadata != '{{}}'
    AND ({" OR ".join(f"text GLOB '{each}*'" for each in HANDED_PLANS)}))"""


@dataclass(frozen=True, kw_only=True)
class SessionPlace:
    """Where and when a session last worked."""

    id: int
    agent: str
    branch: str | None
    root: str | None
    active_at: float
    has_ended: bool


@dataclass(frozen=True, kw_only=True)
class Reach:
    """How far a session is read from its end: until either count is reached."""

    prompts: int
    steps: int


@dataclass(frozen=True)
class EndSelection:
    """The observations that tell of a session's last work, by `seq`. It differs once one has changed."""

    worded: list[int]
    bare: list[int]  # edits and other calls, whose text is not needed
    last_repeat: float | None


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


def talk_holding(db: Database, session: int, words: str, before: float) -> list[str]:
    """Returns the texts of the session's latest prompts and replies that hold these words."""
    query = f"""SELECT text FROM (SELECT text FROM records WHERE session = ? AND time < ?
        AND type IN ('prompt', 'reply') AND state = 'current' ORDER BY time DESC LIMIT {TALK_SEARCHED})
        WHERE instr(text, ?)"""
    return first_column(db, query, session, before - _SAME_MOMENT_SECONDS, words)


def last_written_sessions(db: Database, limit: int) -> list[int]:
    query = f"""SELECT session FROM (SELECT seq, session FROM records ORDER BY seq DESC LIMIT {_PAGE})
        WHERE session IS NOT NULL GROUP BY session ORDER BY max(seq) DESC LIMIT ?"""
    return first_column(db, query, limit)


def select_end(db: Database, session: int, reach: Reach) -> EndSelection:
    query = f"""SELECT seq, CASE WHEN {_IS_ASKED} THEN 'prompt' WHEN type = 'reply' THEN type
        WHEN type = 'command' THEN iif({_MAY_COMMIT}, 'commit', type)
        WHEN type = 'file_edit' AND outcome = 'success' THEN files WHEN tool IS NULL THEN 'note'
        WHEN type != 'other' THEN 'call' WHEN title GLOB '{WHOLE_LIST}*' THEN 'list'
        WHEN title GLOB '{CHANGE}*' THEN 'change' ELSE 'call' END
        FROM records WHERE session = ? AND +kind = 'observation' AND state = 'current'
        ORDER BY time DESC, seq DESC LIMIT ?"""
    with closing(db.execute(query, (session, reach.steps))) as latest:
        worded, bare = _telling(latest, reach.prompts)
    # One turn may be longer than all that is read, and the first prompt may lie far before that.
    asked = f"SELECT seq FROM records WHERE session = ? AND {_IS_ASKED} AND state = 'current' ORDER BY time"
    for order in (f"DESC LIMIT {LEAST_PROMPTS}", "LIMIT 1"):
        worded += [each for each in first_column(db, f"{asked} {order}", session) if each not in worded]
    return EndSelection(worded, bare, scalar(db, "SELECT max(time) FROM repeats WHERE session = ?", session))


def _telling(latest: Iterable[tuple[int, str]], prompts: int) -> tuple[list[int], list[int]]:
    """Picks the records whose text is needed, and those without. An edit's sort is its list of files."""
    worded: list[int] = []
    bare: list[int] = []
    # A repeat of the list before the last may be the latest.
    room = Counter(command=LATEST_COMMANDS, commit=LATEST_COMMITS, list=2)
    in_turn: Counter[str] = Counter()
    for seq, sort in latest:
        if sort == "prompt":
            in_turn.clear()
            prompts -= 1
        in_turn[sort] += 1
        if room["list" if sort == "change" else sort] > 0:
            room[sort] -= 1
            worded.append(seq)
        elif sort in ("prompt", "reply"):
            worded += [seq] if in_turn[sort] == 1 else []
        elif sort != "note" and in_turn[sort] <= (1 if sort.startswith("[") else INQUIRY_CALLS):
            bare.append(seq)
        if prompts <= 0:
            break
    return worded, bare


def observations_in(db: Database, selection: EndSelection) -> list[Record]:
    """Returns the observations in order. A call that was repeated stands where it was last made."""
    last_made = "SELECT max(time) FROM repeats WHERE record = r.id"
    select = f"""SELECT seq, id, type, tool, outcome, metadata, files,
        CASE WHEN count > 1 THEN max(time, coalesce(({last_made}), 0)) ELSE time END AS at"""
    query = f"""{select}, title, text, command FROM records r WHERE seq {IN_LIST}
        UNION ALL {select}, '', '', CASE WHEN {_MAY_COMMIT} THEN 'git commit' END
        FROM records r WHERE seq {IN_LIST} ORDER BY at, seq"""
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
            query, (json.dumps(selection.worded), json.dumps(selection.bare))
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
