"""Cursor's transcripts, as events. Their rows have no ids and no results, and only a prompt has a time."""

import io
import re
import sqlite3
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind, Pairing, Route
from ....shared.text.times import parse_time
from ...reading.jsonl import JsonRow, OnDamage, read_rows, reporting_damage
from ..common.inputs import as_object
from ..common.messages import reply_events, sent_by, user_events
from ..common.refusals import is_guards_denial
from ..common.tool_use import ToolUse
from ..contract import Payload, TranscriptReader
from .agent import AGENT
from .cli_database import Results, chat_folder, results_in, signature, workspace_of
from .editor_database import CursorDatabaseReader
from .workspace import folder_of

_EDITS = {"Write": "Write", "StrReplace": "Edit", "Delete": "Edit", "ApplyPatch": "Edit"}
_COMMON = _EDITS | {name: name for name in ("Read", "Grep", "WebFetch", "WebSearch", "TodoWrite")}
_TIMESTAMP = re.compile(r"<timestamp>([^<>]*)</timestamp>")
_RAN = re.compile(r"Exit code: (-?\d+)[^`]*```\n(.*)\n```", re.DOTALL)
_HIDDEN_REASONING = "[REDACTED]"
_MINUTE = 60  # a prompt's time leaves out the seconds


@dataclass
class _Turn:
    """A prompt's row and those that answer it."""

    time: float | None
    rows: list[JsonRow] = field(default_factory=list)


class CursorTranscriptReader(TranscriptReader):
    title = AGENT.title
    side_files = (".cursor/projects/*/*.json", "mcps/*/*.json", "mcps/*/*/*.json")

    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        super().__init__(path, on_damage)
        self._is_subagents = path.parent.name == "subagents"
        self._session = path.parent.parent.name if self._is_subagents else path.name.partition(".")[0]
        self._results: Results = defaultdict(deque)
        self._alike = Counter[str]()

    @staticmethod
    def recognises(fields: Payload) -> bool:
        return "role" in fields and "type" not in fields and "content" in as_object(fields.get("message"))

    @staticmethod
    def companions(path: Path) -> list[Path]:
        """Returns the editor's record of the chat too, which has its calls' results."""
        if "agent-transcripts" not in path.parts or path.parent.name == "subagents":
            return []
        session = path.name.partition(".")[0]
        in_editor = [] if chat_folder(session) else CursorDatabaseReader.usual_files()[1]
        own_folder = path.parent if path.parent.name == session else path.parent / session
        return [*(file / session for file in in_editor), *sorted(own_folder.glob("subagents/*.jsonl"))]

    @staticmethod
    def holds_results(path: Path) -> bool:
        return bool(chat_folder(path.stem) or CursorDatabaseReader.usual_files()[1])

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        folder = AGENT.folder() / "projects"
        layouts = ("*/agent-transcripts/*.jsonl", "*/agent-transcripts/*/*.jsonl")
        return folder, sorted(file for layout in layouts for file in folder.glob(layout))

    def events(self, file: io.BufferedIOBase, start: int = 0) -> Iterator[Event]:
        """Reads all rows, and yields those after `start`. The last turn is read again, for late results."""
        turns = self._turns(file)
        chat = None if self._is_subagents else chat_folder(self._session)
        if chat and (chat / "store.db").is_file():
            self._read_results(chat / "store.db")
        written_at = self.path.stat().st_mtime if self.path.is_file() else None
        events: list[Event] = []
        for place, turn in enumerate(turns):
            later = next((each.time + _MINUTE for each in turns[place + 1 :] if each.time), written_at)
            for position, row in enumerate(turn.rows):
                when = turn.time or written_at
                base = self._base(when and when + (position if turn.time else row.number) / 1000)
                is_prompt = row.fields["role"] == "user"
                base = replace(base, latest=turn.time and (turn.time + _MINUTE if is_prompt else later))
                with reporting_damage(row.number, self.on_damage):
                    found = [self._identified(event) for event in self._of_row(row.fields, base)]
                    events += found if row.end > start else []
        # Without a time of its own, a turn that is read again would get a later one.
        if turns and turns[-1].time:
            self.resume_at = turns[-1].rows[0].start
        mentioned = (path for each in events if each.tool for path in each.tool.files)
        folder = (chat and workspace_of(chat)) or folder_of(self.path, mentioned)
        return (replace(event, folder=folder) for event in events)

    def _turns(self, file: io.BufferedIOBase) -> list[_Turn]:
        turns: list[_Turn] = []
        for row in read_rows(file, self.on_damage):
            self.resume_at = row.end
            if row.fields.get("role") not in ("user", "assistant"):
                if "type" not in row.fields and row.fields.get("role") not in ("system", "tool"):
                    self.on_damage(row.number, "a row whose `role` is neither `user` nor `assistant`")
                continue
            if row.fields["role"] == "user" or not turns:
                turns.append(_Turn(None))
                with reporting_damage(row.number, self.on_damage):
                    turns[-1].time = _time_in(str(row.fields.get("message")))
            turns[-1].rows.append(row)
        return turns

    def _read_results(self, database: Path) -> None:
        try:
            self._results = results_in(database)
        except (InvalidInput, sqlite3.Error) as error:
            self.on_damage(0, f"its commands are left out, since their results are in {database}: {error}")

    def _base(self, when: float | None) -> Event:
        return Event(
            kind=EventKind.PROMPT,
            channel=Route.TRANSCRIPT,
            agent=AGENT.name,
            session=self._session,
            delivery="",
            time=when,
            subagent=self._is_subagents,
        )

    def _identified(self, event: Event) -> Event:
        """Gives a message an id that holds when the file is written anew, as a line's number would not."""
        return event if event.tool else replace(event, delivery=self._next_id(event.kind, event.text))

    def _next_id(self, kind: str, content: str) -> str:
        self._alike[likeness := f"{kind}/{len(content)}"] += 1
        return f"{likeness}/{self._alike[likeness]}"

    def _of_row(self, row: Payload, base: Event) -> Iterator[Event]:
        content = row["message"]["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        text = "\n".join(each["text"] for each in blocks if each["type"] == "text").strip()
        calls = [each for each in blocks if each["type"] == "tool_use"]
        if row["role"] == "user":
            yield from _of_users_turn(text, base) if not self._is_subagents else ()
        elif not calls:  # what is said between calls could not be put in its place among the hooks' events
            yield from reply_events(text.removesuffix(_HIDDEN_REASONING), base)
        for call in calls if not self._is_subagents else ():
            alike = signature(call["name"], call.get("input"))
            result = self._results[alike].popleft() if self._results[alike] else ""
            if use := _use(self._next_id(call["name"], alike), call["name"], call.get("input"), result):
                yield from use.events(base)


def _time_in(turn: str) -> float | None:
    found = _TIMESTAMP.search(turn.partition("<user_query>")[0])
    return parse_time(re.sub("[()]", "", found[1])) if found else None


def _of_users_turn(text: str, base: Event) -> Iterator[Event]:
    """Yields the query. What stands before it is the client's, and may quote files that hold such tags."""
    _, is_query, query = text.rpartition("<user_query>")
    if is_query:
        yield from user_events(query.rpartition("</user_query>")[0] or query, base)
    elif not text.startswith("<"):
        yield from user_events(text, sent_by(base, person=False))


def _use(call_id: str, name: str, given: object, result: str) -> ToolUse | None:
    """Returns a call of a common tool. With no result only an edit is kept: the rest often fail."""
    ran = _RAN.match(result) if name == "Shell" else None
    common = "Bash" if ran else _COMMON.get(name)
    if not common or not (result or name in _EDITS):
        return None
    failed = result.startswith("Error")
    return ToolUse(
        id=call_id,
        name=name,
        common=common,
        arguments=as_object(given),
        patch=given if isinstance(given, str) else "",
        output=ran[2] if ran else result,
        exit_code=int(ran[1]) if ran else 0,
        failed=failed,
        stopped=result.startswith("Rejected") or (failed and is_guards_denial(result)),
        paired_by=Pairing.TARGET,
    )
