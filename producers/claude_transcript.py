"""Claude Code's transcripts, as the same events that its hooks give, and those that hooks never see."""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..shared.events import Channel, Event, EventKind
from ..shared.times import parse_time
from .claude_messages import AGENT, reply_events, summary_events, tagged, transcripts_dir, user_events
from .claude_tools import response_text, tool_call, words_of_refusal
from .jsonl import OnDamage, Row, read_rows, reporting_damage

_BOOKKEEPING_ROWS = ("summary", "file-history-snapshot", "queue-operation")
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
        return Event(
            kind=EventKind.PROMPT,
            channel=Channel.TRANSCRIPT,
            agent=AGENT,
            session=self._session,
            delivery=ref or f"{fields.get('timestamp')}@{row.start}",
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
            # The row's structured result is what the hook was given.
            response = row.fields.get("toolUseResult") if len(results) == 1 else None
            yield from self._of_result(result, response or result.get("content"), base)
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

    def _of_result(self, result: dict[str, Any], response: Any, base: Event) -> Iterator[Event]:
        ref = str(result["tool_use_id"])
        _, name, arguments = self._open_calls.pop(ref, (0, "", None))
        error = response_text(result.get("content")) if result.get("is_error") else None
        if not name:
            # Its call is missing, and without it a secret file's text looks like any other.
            return
        if call := tool_call(name, arguments, response, error=error):
            yield replace(base, kind=EventKind.TOOL, ref=ref, tool=call)
        if error and not base.subagent:
            yield from user_events(words_of_refusal(error), replace(base, delivery=f"{base.delivery}:{ref}"))


def _words(blocks: list[Any]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()


def _text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None
