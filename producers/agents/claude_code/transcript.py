"""Claude Code's transcripts, as the same events that its hooks give, and those that hooks never see."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind, Route
from ...reading.jsonl import JsonRow, OnDamage, read_rows, reporting_damage, time_of
from ...reading.unpacking import open_bytes
from ..common.inputs import as_object
from ..common.messages import remark_events, reply_events, sent_by, tagged, user_events
from ..common.refusals import has_run
from ..common.tools import any_call, is_worth_keeping, response_text
from ..contract import Payload, TranscriptReader
from .absorbed import AbsorbedTurns
from .agent import AGENT, summary_events
from .dialogs import typed_answers, typed_in_refusing
from .senders import is_from_person, is_scripted, origin_of

_BOOKKEEPING_ROWS = ("summary", "file-history-snapshot", "queue-operation")
_OPENING_ROWS = 50
_USER_SHELL = "!"  # stands in for the id of a command that the user ran with `!`


class ClaudeTranscriptReader(TranscriptReader):
    title = AGENT.title
    side_files = ("*.meta.json",)

    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        super().__init__(path, on_damage)
        self._session = path.name.partition(".")[0]
        self._folder: str | None = None
        # Calls whose result has not come yet: the offset of the row, the tool's name and its input.
        self._open_calls: dict[str, tuple[int, str, Any]] = {}
        self._absorbed = AbsorbedTurns()
        self._has_a_person = False  # a program on the SDK has passed on a person's turn

    @staticmethod
    def recognises(fields: Payload) -> bool:
        has_id, kind = "sessionId" in fields or "uuid" in fields, fields.get("type")
        return isinstance(kind, str) and (has_id or kind in _BOOKKEEPING_ROWS)

    @staticmethod
    def companions(path: Path) -> list[Path]:
        folder = path.parent / path.name.removesuffix(".gz").removesuffix(".zst").removesuffix(".jsonl")
        names = ("agent-*.jsonl", "agent-*.jsonl.gz")
        return sorted(file for name in names for file in folder.glob(f"subagents/**/{name}"))

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        folder = AGENT.folder() / "projects"
        return folder, sorted(folder.glob("*/*.jsonl"))

    @staticmethod
    def originals_first(paths: list[Path]) -> list[Path]:
        """Returns the oldest first, since the rows that a fork shares go to whichever is read first."""
        return sorted(paths, key=lambda path: (_began_at(path), path.stat().st_mtime))

    def events(self, file: io.BufferedIOBase, start: int = 0) -> Iterator[Event]:
        file.seek(start)
        read_to = start
        for row in read_rows(file, self.on_damage):
            read_to = row.end
            with reporting_damage(row.number, self.on_damage):
                yield from self._of_row(row)
        unfinished = [self._absorbed.unsettled_from, *(offset for offset, _, _ in self._open_calls.values())]
        self.resume_at = min((offset for offset in unfinished if offset is not None), default=read_to)

    def _of_row(self, row: JsonRow) -> Iterator[Event]:
        fields = row.fields
        kind = fields.get("type")
        if kind == "queue-operation":
            self._absorbed.note_operation(row)
        elif kind == "attachment" and fields["attachment"].get("type") == "queued_command":
            # It was sent while the agent was working.
            self._absorbed.note_attachment(row)
            sender = self._sender(fields | fields["attachment"], self._base(row))
            yield from user_events(response_text(fields["attachment"].get("prompt")), sender)
        elif kind in ("user", "assistant") and not (
            _is_clients_aside(fields) or fields.get("isApiErrorMessage")
        ):
            content = fields["message"]["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            of_role = self._of_user if kind == "user" else self._of_assistant
            yield from of_role(row, blocks, self._base(row))

    def _base(self, row: JsonRow) -> Event:
        fields = row.fields
        self._session = str(fields.get("sessionId") or self._session)
        self._folder = self._folder or _text_or_none(fields.get("cwd"))
        ref = _text_or_none(fields.get("uuid"))
        # `/branch` and the SDK say where a copied row comes from, and the SDK also gives it a new id.
        origin = as_object(fields.get("forkedFrom"))
        row_id = _text_or_none(origin.get("messageUuid")) or ref
        return Event(
            kind=EventKind.PROMPT,
            channel=Route.TRANSCRIPT,
            agent=AGENT.name,
            session=_text_or_none(origin.get("sessionId")) or self._session,
            delivery=row_id or f"{fields.get('timestamp')}@{row.start}",
            time=time_of(fields),
            ref=ref,
            folder=self._folder,
            branch=_text_or_none(fields.get("gitBranch")),
            subagent=bool(fields.get("isSidechain")),
        )

    def _sender(self, turn: Payload, base: Event) -> Event:
        """Returns the base of a turn. A subagent's is its parent's message, unless it says otherwise."""
        is_human = origin_of(turn) == "human"
        self._has_a_person |= is_human
        return sent_by(base, person=is_from_person(turn) and (is_human or not base.subagent))

    def _at_keyboard(self, row: Payload, base: Event) -> Event:
        """Returns the base of words that name no sender. In a script's session, the script gave them."""
        return sent_by(base, person=self._has_a_person or not is_scripted(row))

    def _of_assistant(self, row: JsonRow, blocks: list[Any], base: Event) -> Iterator[Event]:
        for absorbed in self._absorbed.settle():
            if not base.subagent:
                sender = self._at_keyboard(row.fields, self._base(absorbed))
                yield from user_events(absorbed.fields["content"], sender)
        if row.fields["message"].get("model") != "<synthetic>":
            yield from reply_events(_words(blocks), base)
        for block in blocks:
            if block["type"] == "tool_use":
                self._open_calls[block["id"]] = (row.start, str(block["name"]), block.get("input"))

    def _of_user(self, row: JsonRow, blocks: list[Any], base: Event) -> Iterator[Event]:
        results = [block for block in blocks if block["type"] == "tool_result"]
        for result in results:
            about = row.fields if len(results) == 1 else {"entrypoint": row.fields.get("entrypoint")}
            yield from self._of_result(result, about, base)
        text = _words(blocks)
        if row.fields.get("isCompactSummary"):
            yield from summary_events(text, base)
        elif text.startswith("<bash-input>"):
            self._open_calls[_USER_SHELL] = (row.start, "Bash", {"command": tagged(text, "bash-input")})
        elif text.startswith("<bash-stdout>"):
            _, name, arguments = self._open_calls.pop(_USER_SHELL, (0, "Bash", None))
            output = [tagged(text, "bash-stdout"), tagged(text, "bash-stderr")]
            if arguments and is_worth_keeping(call := any_call(name, arguments, output)):
                yield replace(base, kind=EventKind.TOOL, tool=call)
        # A subagent's prompt is in the call that started it.
        elif text and (not base.subagent or origin_of(row.fields) == "human"):
            yield from user_events(text, self._sender(row.fields, base))

    def _of_result(self, result: Payload, about: Payload, base: Event) -> Iterator[Event]:
        """Yields a finished call. `about` is what its row adds, such as the form that hooks are given."""
        ref = str(result["tool_use_id"])
        _, name, arguments = self._open_calls.pop(ref, (0, "", None))
        error = response_text(result.get("content")) if result.get("is_error") else None
        if not name:  # its call is missing, and without that a secret file's text looks like any other
            return
        response = about.get("toolUseResult") or result.get("content")
        refused = error is not None and _is_marked_as_refused(about, error)
        if is_worth_keeping(call := any_call(name, arguments, response, error=error, interrupted=refused)):
            yield replace(base, kind=EventKind.TOOL, ref=ref, tool=call)
        typed = [typed_in_refusing(arguments, error)] if error else typed_answers(name, arguments, response)
        yield from remark_events(typed, ref, self._at_keyboard(about, base))


def _began_at(path: Path) -> str:
    """Returns a transcript's first timestamp. A fork's is the moment of forking, or else its parent's."""
    with suppress(OSError, InvalidInput), open_bytes(path) as file:
        for row in islice(read_rows(file, lambda line, reason: None), _OPENING_ROWS):
            if stamp := _text_or_none(row.fields.get("timestamp")):
                return stamp
    return ""


def _is_clients_aside(row: Payload) -> bool:
    """Tells whether the row only goes with a turn, as a command's or a skill's instructions do."""
    if not row.get("isMeta"):
        return False
    names_sender = any(map(row.get, ("origin", "promptSource", "wakeupSource")))
    return row["type"] != "user" or not (names_sender or isinstance(row["message"]["content"], str))


def _is_marked_as_refused(row: Payload, error: str) -> bool:
    """Tells whether a newer client marked the row so. That holds even where a hook chose the wording."""
    decision = row.get("permissionDecision")
    rejected = isinstance(decision, dict) and decision.get("decision") == "reject"
    return bool(rejected or row.get("toolDenialKind")) and not has_run(error)


def _words(blocks: list[Any]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()


def _text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None
