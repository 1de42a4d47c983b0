"""Gemini CLI's chats, as events: one JSON document, or JSON lines of which later ones update earlier."""

import glob
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind, Route, ToolCall
from ...reading.jsonl import JsonRow, OnDamage, read_rows, reporting_damage, time_of
from ..common.messages import remark_events, sent_by
from ..common.tools import response_text
from ..common.translation import call_events
from ..contract import Payload, TranscriptReader
from .agent import AGENT
from .messages import AFTER_SUMMARY, assistant_events, summary_events, typed_in_dialog, user_events
from .project import folder_of
from .tools import tool_calls

_FINISHED = ("success", "error", "cancelled")


@dataclass
class _Message:
    fields: Payload
    session: str
    row: JsonRow  # the last that changed it


class GeminiTranscriptReader(TranscriptReader):
    title = AGENT.title
    side_files = ("tmp/*/logs.json", "tmp/*/checkpoint*.json", "tmp/*/checkpoints/*")

    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        super().__init__(path, on_damage)
        self._header: Payload = {"sessionId": path.name.partition(".")[0]}
        self._messages: dict[str, _Message] = {}
        self._answered: list[tuple[ToolCall, str]] = []

    @staticmethod
    def recognises(fields: Payload) -> bool:
        header = "sessionId" in fields and ("projectHash" in fields or "messages" in fields)
        return (header and "type" not in fields) or fields.get("type") == "gemini"

    @staticmethod
    def companions(path: Path) -> list[Path]:
        if not path.name.startswith("session-"):
            return []
        # A chat's name ends with the start of its session's id, which names its subagents' folder.
        short_id = path.name.partition(".")[0].rpartition("-")[2]
        return sorted(path.parent.glob(f"{glob.escape(short_id)}*/*.jsonl"))

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        folder = AGENT.folder() / "tmp"
        return folder, sorted(folder.glob("*/chats/session-*.json*"))

    def events(self, file: io.BufferedIOBase, start: int = 0) -> Iterator[Event]:
        """Reads all rows, and yields the messages that were added or changed after `start`."""
        for row in read_rows(file, self.on_damage):
            self.resume_at = row.end
            with reporting_damage(row.number, self.on_damage):
                self._apply(row)
        events: list[Event] = []
        for message, following in pairwise([*self._messages.values(), None]):
            if message and message.row.end > start:
                with reporting_damage(message.row.number, self.on_damage):
                    events.extend(self._of_message(message, following))
        folder = folder_of(self.path, str(self._header.get("projectHash")), self._answered)
        return (replace(event, folder=folder) for event in events)

    def _apply(self, row: JsonRow) -> None:
        """Takes in a row. What the client later rewinds or shortens still happened, and stays as it was."""
        fields = row.fields
        if "$patch" in fields:
            for update in (fields["$patch"], *fields["$patch"].get("updates", ())):
                if message := self._messages.get(update.get("id")):
                    _fill_in(message.fields, update)
                    message.row = row
        elif "id" in fields:
            known = self._messages.get(fields["id"])
            self._messages[fields["id"]] = _Message(fields, known.session if known else self._session(), row)
        else:
            self._header |= fields.get("$set", fields)
            for each in self._header.pop("messages", ()):
                with reporting_damage(row.number, self.on_damage):
                    self._messages.setdefault(each["id"], _Message(each, self._session(), row))

    def _session(self) -> str:
        if self._header.get("kind") == "subagent" and self.path.parent.parent.name == "chats":
            return self.path.parent.name  # it is filed under its parent's session
        return str(self._header["sessionId"])

    def _of_message(self, message: _Message, following: _Message | None) -> Iterator[Event]:
        fields = message.fields
        base = Event(
            kind=EventKind.PROMPT,
            channel=Route.TRANSCRIPT,
            agent=AGENT.name,
            session=message.session,
            delivery=str(fields["id"]),
            ref=str(fields["id"]),
            time=time_of(fields),
            subagent=self._header.get("kind") == "subagent",
        )
        if "type" not in fields:
            raise InvalidInput("a message has no `type`")
        if fields["type"] == "user" and following and _thanks_for_summary(following.fields):
            yield from summary_events(_words(fields["content"]), base)
        # A subagent's prompt is in the call that started it.
        elif fields["type"] == "user" and not base.subagent:
            # `displayContent` is what was typed, before commands and @files were expanded.
            yield from user_events(_words(fields.get("displayContent") or fields["content"]), base)
        elif fields["type"] == "gemini":
            yield from assistant_events(_words(fields.get("content")), base)
            for call in fields.get("toolCalls") or ():
                if call.get("status") in _FINISHED:
                    yield from self._of_call(call, base)

    def _of_call(self, call: Payload, base: Event) -> Iterator[Event]:
        answer = _answer(call.get("result"))
        failed, cancelled = call["status"] == "error", call["status"] == "cancelled"
        calls = tool_calls(call["name"], call.get("args"), answer, failed=failed, interrupted=cancelled)
        self._answered += [(each, answer) for each in calls]
        base = replace(base, time=time_of(call) or base.time)
        yield from call_events(calls, str(call["id"]), base)
        typed = typed_in_dialog(call["name"], call.get("args"), answer)
        yield from remark_events(typed, str(call["id"]), sent_by(base, person=True))


def _thanks_for_summary(message: Payload) -> bool:
    """Tells whether the message acknowledges a summary, which is the one sure sign that one came before."""
    return message.get("content") in (AFTER_SUMMARY, [{"text": AFTER_SUMMARY}])


def _fill_in(message: Payload, update: Payload) -> None:
    message["content"] = message.get("content") or update.get("content") or ""
    results = {call["id"]: call.get("result") for call in update.get("toolCalls") or ()}
    for call in message.get("toolCalls") or ():
        call["result"] = call.get("result") or results.get(call["id"])


def _parts(content: Any) -> list[Payload]:
    parts = content if isinstance(content, list) else [content or ""]
    return [{"text": part} if isinstance(part, str) else part for part in parts]


def _words(content: Any) -> str:
    return "\n".join(part["text"] for part in _parts(content) if part.get("text") and not part.get("thought"))


def _answer(result: Any) -> str:
    responses = [p["functionResponse"]["response"] for p in _parts(result) if "functionResponse" in p]
    return response_text([*(each.get("error") or each for each in responses), _words(result)])
