"""Cursor's hooks, and what else it tells Afterword. It sends the same payloads to Claude Code's hooks."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind, Pairing
from ....shared.model.hook_calls import HookCall, HookPoint, HookReply
from ....shared.model.identity import announcement
from ..common.hook_reports import HookReport, ReportingAgent
from ..common.inputs import as_object, text_field
from ..common.refusals import is_guards_denial
from ..common.tool_use import ToolUse
from ..common.tools import response_text
from ..contract import AgentSetup, DatabaseReader, McpClues, Payload, TranscriptReader

# Each hook, with what it asks of the memory and the point in the session's life that it marks.
HOOKS = {
    "sessionStart": (HookPoint.START, EventKind.SESSION_START),
    "beforeSubmitPrompt": (HookPoint.PROMPT, None),
    "preToolUse": (HookPoint.BEFORE_TOOL, None),
    "postToolUse": (HookPoint.AFTER_TOOL, None),
    "postToolUseFailure": (HookPoint.AFTER_TOOL, None),
    "preCompact": (HookPoint.COMPACTED, EventKind.SESSION_END),  # no hook runs after a compaction
    "afterAgentResponse": (None, None),
    "stop": (None, EventKind.TURN_END),
    "sessionEnd": (None, EventKind.SESSION_END),
}
_COMMON = {
    "Shell": "Bash",
    "StrReplace": "Edit",
    "Delete": "Edit",
    "Task": "Agent",
    "todo_write": "TodoWrite",
}
# An MCP tool's name need not say whose it is. So ours are known by their names and their arguments.
OWN_TOOLS = {
    "search": {"query", "limit", "kind", "since", "file", "outcome", "all_projects"},
    "lessons": {"query", "limit"},
    "show": {"id", "around"},
    "recap": {"since", "until"},
    "blame": {"file", "limit"},
    "observe": {"text", "outcome"},
    "remember": {"text", "scope", "triggers"},
    "update": {"id", "text", "triggers"},
    "forget": {"id"},
    "rate": {"ratings"},
    "episode": {"action", "goal", "outcome", "summary", "id"},
    "synthesis_context": {"episode"},
    "synthesize": {"episode", "decision", "text", "ids", "outcome", "triggers"},
    "consolidate": {"dry_run"},
    "status": set(),
    "open_ui": set(),
}
_OWN_SERVER = re.compile(r"MCP:(?:user-)?afterword[-_:]")


class Cursor(ReportingAgent):
    name = "cursor"
    title = "Cursor"
    config_home = "~/.cursor"
    instruction_files = ("AGENTS.md",)
    mcp = McpClues(announces_by_arguments=True, workspaces_variable="WORKSPACE_FOLDER_PATHS")

    def report(self, payload: Payload) -> HookReport:
        name = text_field(payload, "hook_event_name")
        point, lifecycle = HOOKS.get(name, (None, None))
        return HookReport(
            session=text_field(payload, "conversation_id"),
            folder=str((payload.get("workspace_roots") or [""])[0]),
            transcript=text_field(payload, "transcript_path"),
            id=text_field(payload, "generation_id"),
            point=point,
            takes_context=name not in ("preToolUse", "preCompact"),
            lifecycle=lifecycle,
            prompt=text_field(payload, "prompt") if point is HookPoint.PROMPT else "",
            reply=text_field(payload, "text") if name == "afterAgentResponse" else "",
            use=_use(payload) if point in (HookPoint.BEFORE_TOOL, HookPoint.AFTER_TOOL) else None,
        )

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        report = self.report(payload)
        if not report.transcript:  # the command-line client may name none
            report = replace(report, transcript=_transcript_of(report.session))
        return report.events(arrival)

    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        report = self.report(payload)
        found = report.hook_call(arrival)
        if found and report.use and report.use.own:
            tool = _OWN_SERVER.sub("", report.use.name).removeprefix("MCP:")
            return replace(found, ref=announcement(tool, report.use.arguments))
        return found

    def render(self, hook_call: HookCall, reply: HookReply) -> str:
        # Some versions give the model only the user's message.
        denial = {"permission": "deny", "user_message": reply.text, "agent_message": reply.text}
        return json.dumps(denial if reply.blocks else {"additional_context": reply.text})

    def sent(self, payload: Payload, hooks_of: str) -> bool:
        return hooks_of == "claude-code" and "cursor_version" in payload

    def setup(self) -> AgentSetup:
        from .setup import CursorSetup

        return CursorSetup()

    def transcript_reader(self) -> type[TranscriptReader]:
        from .transcript import CursorTranscriptReader

        return CursorTranscriptReader

    def database_reader(self) -> type[DatabaseReader]:
        from .editor_database import CursorDatabaseReader

        return CursorDatabaseReader


AGENT = Cursor()


def _transcript_of(session: str) -> str:
    folders = (each / "agent-transcripts" for each in AGENT.folder().glob("projects/*"))
    files = (place / f"{session}.jsonl" for folder in folders for place in (folder / session, folder))
    return next(filter(os.path.isfile, map(str, files)), "")


def _use(payload: Payload) -> ToolUse:
    name, arguments = text_field(payload, "tool_name"), as_object(payload.get("tool_input"))
    error, result = text_field(payload, "error_message"), as_object(payload.get("tool_output"))
    declined = payload.get("failure_type") == "permission_denied" or is_guards_denial(error)
    # The result of a read or a search only repeats what was asked.
    output = "" if name in ("Read", "Grep") else response_text(result or payload.get("tool_output"))
    call_id = text_field(payload, "tool_use_id")
    return ToolUse(
        id=call_id and f"{call_id}:{name}",  # an edit may be a Read and a Write under one id
        name=name,
        common=_COMMON.get(name, name),
        arguments=arguments,
        output=error or output,
        exit_code=int(result.get("exitCode") or 0) if name == "Shell" else 0,
        failed=payload["hook_event_name"] == "postToolUseFailure" or result.get("isError") is True,
        stopped=declined or bool(payload.get("is_interrupt")),
        own=_is_own(name, arguments),
        paired_by=Pairing.TARGET,
    )


def _is_own(name: str, arguments: Payload) -> bool:
    known = OWN_TOOLS.get(name.removeprefix("MCP:")) if name.startswith("MCP:") else None
    return bool(_OWN_SERVER.match(name)) or (known is not None and arguments.keys() <= known)
