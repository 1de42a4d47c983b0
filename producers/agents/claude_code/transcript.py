"""Claude Code's transcripts, as the same events that its hooks give, and those that hooks never see."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Channel, Event, EventKind
from ....shared.text.times import parse_time
from ...reading.jsonl import OnDamage, Row, read_rows, reporting_damage
from ...reading.unpacking import open_bytes
from ..common.messages import AGENT, reply_events, summary_events, tagged, transcripts_dir, user_events
from ..common.refusals import is_marked_as_refused
from ..common.tools import response_text, tool_call, words_of_refusal
from ..common.translation import as_object

_BOOKKEEPING_ROWS = ("summary", "file-history-snapshot", "queue-operation")
_OPENING_ROWS = 50
_USER_SHELL = "!"  # stands in for the id of a command that the user ran with `!`


class ClaudeTranscriptReader:
    agent = AGENT
    title = "Claude Code"

    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        self._on_damage = on_damage
        self._session = path.name.partition(".")[0]
        self._folder: str | None = None
        self._read_to = 0
        # Calls whose result has not come yet: the offset of the row, the tool's name and its input.
        self._open_calls: dict[str, tuple[int, str, Any]] = {}

    @staticmethod
    def recognises(fields: dict[str, Any]) -> bool:
        kind = fields.get("type")
        return isinstance(kind, str) and (
            "sessionId" in fields or "uuid" in fields or kind in _BOOKKEEPING_ROWS
        )

    @staticmethod
    def companions(path: Path) -> list[Path]:
        folder = path.parent / path.name.removesuffix(".gz").removesuffix(".zst").removesuffix(".jsonl")
        names = ("agent-*.jsonl", "agent-*.jsonl.gz")
        return sorted(file for name in names for file in folder.glob(f"subagents/**/{name}"))

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        return transcripts_dir(), sorted(transcripts_dir().glob("*/*.jsonl"))

    @property
    def resume_at(self) -> int:
        """Where a later read must begin to lose nothing."""
        return min((start for start, _, _ in self._open_calls.values()), default=self._read_to)

    def events(self, file: io.BufferedIOBase, start: int = 0) -> Iterator[Event]:
        file.seek(start)
        self._read_to = start
        for row in read_rows(file, self._on_damage):
            self._read_to = row.end
            with reporting_damage(row.number, self._on_damage):
                yield from self._of_row(row)

    def _of_row(self, row: Row) -> Iterator[Event]:
        fields = row.fields
        kind = fields.get("type")
        if kind == "attachment" and fields["attachment"].get("type") == "queued_command":
            # Typed while the agent was working.
            yield from user_events(response_text(fields["attachment"].get("prompt")), self._base(row))
        elif kind in ("user", "assistant") and not (fields.get("isMeta") or fields.get("isApiErrorMessage")):
            content = fields["message"]["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            of_role = self._of_user if kind == "user" else self._of_assistant
            yield from of_role(row, blocks, self._base(row))

    def _base(self, row: Row) -> Event:
        fields = row.fields
        self._session = str(fields.get("sessionId") or self._session)
        self._folder = self._folder or _text_or_none(fields.get("cwd"))
        ref = _text_or_none(fields.get("uuid"))
        # `/branch` and the SDK say where a copied row comes from, and the SDK also gives it a new id.
        origin = as_object(fields.get("forkedFrom"))
        row_id = _text_or_none(origin.get("messageUuid")) or ref
        return Event(
            kind=EventKind.PROMPT,
            channel=Channel.TRANSCRIPT,
            agent=AGENT,
            session=_text_or_none(origin.get("sessionId")) or self._session,
            delivery=row_id or f"{fields.get('timestamp')}@{row.start}",
            time=parse_time(fields["timestamp"]) if fields.get("timestamp") else None,
            ref=ref,
            folder=self._folder,
            subagent=bool(fields.get("isSidechain")),
        )

    def _of_assistant(self, row: Row, blocks: list[Any], base: Event) -> Iterator[Event]:
        if row.fields["message"].get("model") != "<synthetic>":
            yield from reply_events(_words(blocks), base)
        for block in blocks:
            if block["type"] == "tool_use":
                self._open_calls[block["id"]] = (row.start, str(block["name"]), block.get("input"))

    def _of_user(self, row: Row, blocks: list[Any], base: Event) -> Iterator[Event]:
        results = [block for block in blocks if block["type"] == "tool_result"]
        for result in results:
            yield from self._of_result(result, row.fields if len(results) == 1 else {}, base)
        text = _words(blocks)
        if row.fields.get("isCompactSummary"):
            yield from summary_events(text, base)
        elif text.startswith("<bash-input>"):
            self._open_calls[_USER_SHELL] = (row.start, "Bash", {"command": tagged(text, "bash-input")})
        elif text.startswith("<bash-stdout>"):
            _, name, arguments = self._open_calls.pop(_USER_SHELL, (0, "Bash", None))
            output = [tagged(text, "bash-stdout"), tagged(text, "bash-stderr")]
            if arguments and (call := tool_call(name, arguments, output)):
                yield replace(base, kind=EventKind.TOOL, tool=call)
        elif text and not base.subagent:  # a subagent's prompt is in the call that started it
            yield from user_events(text, base)

    def _of_result(self, result: dict[str, Any], about: dict[str, Any], base: Event) -> Iterator[Event]:
        """`about` is what the row adds to the result, such as the structured form that hooks are given."""
        ref = str(result["tool_use_id"])
        _, name, arguments = self._open_calls.pop(ref, (0, "", None))
        error = response_text(result.get("content")) if result.get("is_error") else None
        if not name:
            # Its call is missing, and without it a secret file's text looks like any other.
            return
        response = about.get("toolUseResult") or result.get("content")
        refused = error is not None and is_marked_as_refused(about, error)
        if call := tool_call(name, arguments, response, error=error, interrupted=refused):
            yield replace(base, kind=EventKind.TOOL, ref=ref, tool=call)
        if error and not base.subagent:
            yield from user_events(words_of_refusal(error), replace(base, delivery=f"{base.delivery}:{ref}"))


def began_at(path: Path) -> str:
    """Returns a transcript's first timestamp. A fork's is the moment of forking, or else its parent's."""
    with suppress(OSError, InvalidInput), open_bytes(path) as file:
        for row in islice(read_rows(file, lambda line, reason: None), _OPENING_ROWS):
            if stamp := _text_or_none(row.fields.get("timestamp")):
                return stamp
    return ""


def _words(blocks: list[Any]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()


def _text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None
