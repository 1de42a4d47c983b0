"""The payloads that plugin.js sends from OpenCode, and what else that agent tells Afterword."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind, Route
from ....shared.model.hook_calls import HookCall, HookPoint, HookReply
from ..common.hook_reports import HookReport, ReportingAgent
from ..common.inputs import text_field
from ..contract import AgentSetup, DatabaseReader, McpClues, Payload
from .tools import tool_use

# Each event, with what it asks of the memory and the point in the session's life that it marks.
_EVENTS = {
    "start": (HookPoint.START, EventKind.SESSION_START),
    "prompt": (HookPoint.PROMPT, None),
    "before_tool": (HookPoint.BEFORE_TOOL, None),
    "after_tool": (HookPoint.AFTER_TOOL, None),
    "tool_error": (HookPoint.AFTER_TOOL, None),
    "compacted": (HookPoint.COMPACTED, EventKind.SESSION_END),
    "idle": (None, EventKind.TURN_END),
    "end": (None, EventKind.SESSION_END),
}
_CARRY_TEXT = ("start", "prompt", "after_tool")


class OpenCode(ReportingAgent):
    name = "opencode"
    title = "OpenCode"
    config_home = "~/.config"
    config_variable = "XDG_CONFIG_HOME"
    config_subfolder = "opencode"
    instruction_files = ("AGENTS.md",)
    mcp = McpClues(starts_in_place=True)

    def report(self, payload: Payload) -> HookReport:
        name, text = text_field(payload, "event"), text_field(payload, "text")
        point, lifecycle = _EVENTS.get(name, (None, None))
        return HookReport(
            session=text_field(payload, "session"),
            folder=text_field(payload, "folder"),
            id=text_field(payload, "id"),
            transcript=text_field(payload, "transcript_path"),
            subagent=text_field(payload, "subagent"),
            point=point,
            takes_context=name in _CARRY_TEXT,
            shows_notices=payload.get("toasts") is True,
            lifecycle=lifecycle,
            prompt=text if name == "prompt" else "",
            reply=text if name == "reply" else "",
            use=tool_use(payload, failed=name == "tool_error") if "tool" in payload else None,
        )

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        """Gives a slash command in place of the database's message, which holds only its template."""
        report = self.report(payload)
        is_command = report.prompt.startswith("/") and report.id
        return report.events(replace(arrival, channel=Route.DATABASE) if is_command else arrival)

    def render(self, hook_call: HookCall, reply: HookReply) -> str:
        fields = {"deny" if reply.blocks else "context": reply.text, "notice": reply.notice}
        return json.dumps({name: text for name, text in fields.items() if text})

    def setup(self) -> AgentSetup:
        from .setup import OpenCodeSetup

        return OpenCodeSetup()

    def database_reader(self) -> type[DatabaseReader]:
        from .database import OpenCodeDatabaseReader

        return OpenCodeDatabaseReader


AGENT = OpenCode()
