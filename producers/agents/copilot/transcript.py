"""Copilot CLI's log of a session, as events."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind, Route
from ....shared.projects.git_folder import origin_of
from ...reading.jsonl import OnDamage, read_rows, reporting_damage, time_of
from ..common.inputs import object_at
from ..common.messages import reply_events, sent_by, user_events
from ..contract import Payload, TranscriptReader
from .agent import AGENT, LOG
from .tools import tool_use

_TELLING_ROWS = ("session.start", "user.message", "assistant.message", "tool.execution_start")
_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]+" succeeded\. Additional guidance from postToolUse hooks:\n')


class CopilotTranscriptReader(TranscriptReader):
    title = "Copilot CLI"
    side_files = ("session-store.db", "session-state/*/session.db", "session-state/*/*/*.json")

    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        super().__init__(path, on_damage)
        folder, named = path.absolute().parent, path.name.partition(".")[0]
        self._is_in_place = folder.parent.name == "session-state"
        self._session = Event(
            kind=EventKind.PROMPT,
            channel=Route.TRANSCRIPT,
            agent=AGENT.name,
            session=folder.name if LOG.startswith(f"{named}.") else named,
            delivery="",
        )
        self._branch: str | None = None  # until an event has told of it
        self._begun: dict[str, Payload] = {}

    @staticmethod
    def recognises(fields: Payload) -> bool:
        return fields.get("type") in _TELLING_ROWS and "data" in fields

    @staticmethod
    def usual_files() -> tuple[Path, list[Path]]:
        folder = AGENT.folder() / "session-state"
        return folder, sorted([*folder.glob(f"*/{LOG}"), *folder.glob("*.jsonl")])

    def events(self, file: io.BufferedIOBase, start: int = 0) -> Iterator[Event]:
        """Reads the rows before `start` too: they name the folder, and the calls that end later."""
        for row in read_rows(file, self.on_damage):
            self.resume_at = row.end
            events: list[Event] = []
            with reporting_damage(row.number, self.on_damage):
                events = list(self._of_row(row.fields))
            for event in events:
                if row.end > start:
                    yield replace(event, branch=self._branch)
                self._branch = None

    def _of_row(self, row: Payload) -> Iterator[Event]:
        if "type" not in row:
            raise InvalidInput("a row has no `type`")
        data = object_at(row, "data")
        match row["type"]:
            case "session.start" | "session.resume":
                self._note_place(data.get("sessionId"), object_at(data, "context"))
            case "session.context_changed":
                self._note_place(None, data)
            # A subagent's prompt is in the call that started it, and a skill's text is no turn.
            case "user.message" if not (_is_subagents(row) or str(data.get("source")).startswith("skill-")):
                is_persons = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
                yield from user_events(data["content"], sent_by(self._base(row), person=is_persons))
            case "assistant.message" if not (_is_subagents(row) and data.get("toolRequests")):
                yield from reply_events(data.get("content") or "", self._base(row))
            case "session.compaction_complete" if data.get("summaryContent") and not _is_subagents(row):
                yield replace(self._base(row), kind=EventKind.SUMMARY, text=data["summaryContent"].strip())
            case "tool.execution_start" | "tool.user_requested":
                self._begun[data["toolCallId"]] = data
            case "tool.execution_complete" if data["toolCallId"] in self._begun:
                yield from self._of_call(self._begun.pop(data["toolCallId"]), data, self._base(row))

    def _note_place(self, session: object, context: Payload) -> None:
        """Keeps the folder in which the session began. In its place, a fork is named by its folder alone."""
        if session and not self._is_in_place:
            self._session = replace(self._session, session=str(session))
        if context.get("cwd") and not self._session.folder:
            host, repository = context.get("repositoryHost") or "github.com", context.get("repository")
            is_hosted = repository and context.get("hostType", "github") == "github"
            origin = origin_of(f"https://{host}/{repository}") if is_hosted else None
            self._session = replace(self._session, folder=str(context["cwd"]), origin=origin)
        self._branch = str(context.get("branch") or "") or None

    def _base(self, row: Payload) -> Event:
        row_id = str(row["id"])
        return replace(
            self._session, delivery=row_id, ref=row_id, time=time_of(row), subagent=_is_subagents(row)
        )

    def _of_call(self, begun: Payload, ended: Payload, base: Event) -> Iterator[Event]:
        error, failed = object_at(ended, "error"), ended.get("success") is False
        result = _FROM_HOOKS.split(object_at(ended, "result").get("content") or "")[0]
        use = tool_use(
            str(ended["toolCallId"]),
            begun["toolName"],
            begun.get("arguments"),
            None if failed else result,
            error=str(error.get("message") or result) if failed else None,
            ending=str(error.get("code")),
        )
        return use.events(base)


def _is_subagents(row: Payload) -> bool:
    return bool(row.get("agentId") or object_at(row, "data").get("parentToolCallId"))
