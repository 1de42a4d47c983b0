"""Codex's rollouts, as events."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ....shared.model.events import Event, EventKind, Route
from ...reading.jsonl import OnDamage, read_rows, reporting_damage, time_of
from ..common.answers import questions_in
from ..common.inputs import as_object
from ..common.messages import remark_events, sent_by, tagged
from ..common.tools import response_text
from ..common.translation import call_events
from ..contract import Payload, TranscriptReader
from .agent import AGENT
from .branches import BranchFollower
from .messages import (
    LATE_ANSWERS,
    assistant_events,
    report_events,
    summary_events,
    typed_answers,
    typed_late_answers,
    user_events,
)
from .threads import Lineage, Thread
from .tools import POLL_TOOL, QUESTION_TOOL, SCRIPT_TOOL, Result, reported_calls, result_of, tool_calls

_ROW_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
_REPORTED_COMMANDS = ("CommandExecution", "exec_command_end")
_REPORTED_CALLS = (*_REPORTED_COMMANDS, "FileChange", "patch_apply_end", "McpToolCall", "mcp_tool_call_end")
_ID_CHARS = 36


@dataclass
class _Call:
    id: str
    name: str
    arguments: Any
    output: str = ""  # so far, of a command that is being polled
    polled: Event | None = None  # when that was, until it is stored as still running

    def events(self, result: Result, base: Event) -> Iterator[Event]:
        """Yields the call with this result. Only its final result gets the call's own id."""
        calls = tool_calls(self.name, self.arguments, replace(result, output=self.output + result.output))
        return call_events(calls, f"{self.id}:running" if result.process else self.id, base)


class CodexTranscriptReader(TranscriptReader):
    title = "Codex"

    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        super().__init__(path, on_damage)
        named = path.name.partition(".")[0][-_ID_CHARS:]
        self._lineage = Lineage(Thread(named, named))
        self._time: float | None = None
        self._texts: Counter[str] = Counter()
        self._call_ids: set[str] = set()
        self._open: dict[str, _Call] = {}
        self._running: dict[str, _Call] = {}  # by process
        self._questions: list[Payload] = []
        self._branches = BranchFollower()

    @staticmethod
    def recognises(fields: Payload) -> bool:
        return (fields.get("type") in _ROW_TYPES and "payload" in fields) or _is_bare_header(fields)

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        home = AGENT.folder()
        return home / "sessions", sorted(home.glob("*sessions/**/rollout-*.jsonl*"))

    def events(self, file: io.BufferedIOBase, start: int = 0) -> Iterator[Event]:
        """Reads the rows before `start` too: they say whose the later ones are and what is being polled."""
        for row in read_rows(file, self.on_damage):
            self.resume_at = row.end
            with reporting_damage(row.number, self.on_damage):
                events = [self._identified(event) for event in self._of_row(row.fields)]
                if row.end > start and not self._lineage.current.internal:
                    yield from events

    def _identified(self, event: Event) -> Event:
        """Gives a message its branch, and an id that is the same in a fork's copy and a rewritten file."""
        # Answers are counted apart, so that they shift no prompt's number.
        kind = f"{event.kind}{event.delivery}"
        place = f"{self._lineage.current.id}/{self._lineage.turn}/{kind}/{len(event.text)}"
        self._texts[place] += 1
        branch = self._branches.news(self._lineage.current, event)
        return replace(event, delivery=f"{place}/{self._texts[place]}", branch=branch)

    def _of_row(self, fields: Payload) -> Iterator[Event]:
        # The oldest layout has bare items, and a time only in its header.
        bare = "payload" not in fields
        kind, payload = ("response_item", fields) if bare else (fields["type"], fields["payload"])
        when = time_of(fields)
        if kind == "session_meta" or _is_bare_header(fields):
            self._lineage.add(payload, when)
        if self._lineage.is_briefing(fields.get("ordinal")):
            return
        if kind == "turn_context" or (kind == "event_msg" and payload["type"] == "task_started"):
            self._lineage.begin_turn(str(payload.get("turn_id") or ""))
        self._time = self._lineage.place(when) or (self._time and self._time + 0.001)
        # A compaction's summary is written as the model's reply, and again in the row that marks it.
        if kind == "response_item" and not as_object(fields.get("metadata")).get("compaction_output"):
            yield from self._of_item(payload, bare)
        elif kind == "event_msg":
            yield from self._of_notice(payload["item"] if payload["type"] == "item_completed" else payload)
        elif kind == "compacted":
            yield from summary_events(payload.get("message") or "", self._base())
        elif kind == "turn_context" and payload.get("cwd"):
            self._lineage.work_in(str(payload["cwd"]))

    def _base(self) -> Event:
        thread = self._lineage.current
        return Event(
            kind=EventKind.PROMPT,
            channel=Route.TRANSCRIPT,
            agent=AGENT.name,
            session=thread.session,
            delivery="",
            time=self._time,
            folder=thread.folder,
            origin=thread.origin,
            subagent=thread.subagent,
        )

    def _sender(self) -> Event:
        return sent_by(self._base(), person=not self._lineage.current.scripted)

    def _of_notice(self, notice: Payload) -> Iterator[Event]:
        """Reads what the client showed. Only that tells a person's words from those sent in their name."""
        kind, base = notice["type"], self._base()
        if kind in ("user_message", "UserMessage") and not base.subagent:
            text = notice.get("message") or _words(notice.get("content") or [])
            yield from user_events(text, self._sender())
        elif kind in ("task_complete", "turn_aborted"):
            for process, call in self._running.items():
                if call.polled:
                    yield from call.events(Result("", process=process), call.polled)
                    call.polled = None
        elif kind in _REPORTED_CALLS:
            yield from self._of_reported_call(notice, base)

    def _of_reported_call(self, notice: Payload, base: Event) -> Iterator[Event]:
        """Yields the call if a script made it, or if it is a command that ended with nobody polling it."""
        call_id = str(notice.get("call_id") or notice["id"])
        running = {call.id: process for process, call in self._running.items()}
        if call_id in running:
            del self._running[running[call_id]]
        elif call_id in self._call_ids:
            return
        elif notice["type"] in _REPORTED_COMMANDS:
            self._open = {key: call for key, call in self._open.items() if call.name != SCRIPT_TOOL}
        yield from call_events(reported_calls(notice), call_id, base)

    def _of_item(self, item: Payload, bare: bool) -> Iterator[Event]:
        match item.get("type"):
            case "message":
                yield from self._of_message(item["role"], _words(item["content"]), bare)
            case "function_call" | "custom_tool_call" | "local_shell_call":
                name, space = item.get("name", "local_shell"), item.get("namespace") or ""
                name = f"{space.removesuffix('__')}__{name}" if space.startswith("mcp__") else name
                arguments = item.get("arguments") or item.get("input") or item.get("action")
                call = _Call(str(item.get("call_id") or item["id"]), name, arguments)
                self._open[call.id] = call
                self._call_ids.add(call.id)
                if name.startswith(QUESTION_TOOL):
                    self._questions += questions_in(as_object(arguments))
            case "function_call_output" | "custom_tool_call_output" if item["call_id"] in self._open:
                yield from self._of_result(self._open.pop(item["call_id"]), result_of(item["output"]))
            case "web_search_call" if {"query", "url"} & as_object(item.get("action")).keys():
                for search in tool_calls("web_search", item["action"], Result("")):
                    yield replace(self._base(), kind=EventKind.TOOL, ref=item.get("id"), tool=search)

    def _of_message(self, role: str, text: str, bare: bool) -> Iterator[Event]:
        if role == "assistant":
            yield from assistant_events(text, self._base())
        elif text.startswith("<subagent_notification>"):
            notification = as_object(tagged(text, "subagent_notification"))
            yield from report_events(notification.get("status"), self._base())
        elif role == "user" and text.startswith(f"<{LATE_ANSWERS}>"):
            yield from remark_events(typed_late_answers(text, self._questions), "answer", self._sender())
        elif role == "user" and bare:
            if text.startswith("<environment_context>") and (folder := tagged(text, "cwd")):
                self._lineage.work_in(folder)
            yield from user_events(text, self._base())

    def _of_result(self, call: _Call, result: Result) -> Iterator[Event]:
        if call.name == "wait_agent":
            yield from report_events(as_object(result.output).get("status"), self._base())
        elif call.name == POLL_TOOL:
            process = str(as_object(call.arguments).get("session_id"))
            if process not in self._running or (result.exit_code is None and not result.process):
                return
            call = self._running.pop(process)
        if result.process:
            call.output += result.output
            call.polled = self._base()
            self._running[result.process] = call
        else:
            yield from call.events(result, self._base())
        if call.name == QUESTION_TOOL:
            yield from remark_events(typed_answers(call.arguments, result.output), call.id, self._sender())


def _is_bare_header(fields: Payload) -> bool:
    return {"id", "timestamp"} <= fields.keys() <= {"id", "timestamp", "instructions", "git"}


def _words(blocks: list[Any]) -> str:
    return response_text([block.get("text") for block in blocks]).strip()
