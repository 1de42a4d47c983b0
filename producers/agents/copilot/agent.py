"""GitHub Copilot CLI's hooks, in their PascalCase form, and what else it tells Afterword.

That form names the event and gives the common tool names. It is also what Copilot sends to a
repository's Claude Code hooks.
"""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

from ....shared.model.events import Event, EventKind
from ....shared.model.hook_calls import HookCall, HookPoint, HookReply
from ..common.hook_reports import HookReport, ReportingAgent
from ..common.inputs import as_object, latest_rows, text_field
from ..common.tool_use import ToolUse
from ..contract import AgentSetup, McpClues, Payload, TranscriptReader
from .tools import tool_use

LOG = "events.jsonl"
_LOG_WAIT_SECONDS = 0.6

# Each hook, with what it asks of the memory and the point in the session's life that it marks.
HOOKS = {
    "SessionStart": (HookPoint.START, EventKind.SESSION_START),
    "UserPromptSubmit": (HookPoint.PROMPT, None),  # a subagent's brings its rules: not all run SubagentStart
    "PreToolUse": (HookPoint.BEFORE_TOOL, None),
    "PostToolUse": (HookPoint.AFTER_TOOL, None),
    "PostToolUseFailure": (HookPoint.AFTER_TOOL, None),
    "PreCompact": (HookPoint.COMPACTED, EventKind.SESSION_END),  # no hook runs after a compaction
    "Stop": (None, EventKind.TURN_END),
    "SubagentStop": (None, None),
    "SessionEnd": (None, EventKind.SESSION_END),
}


class Copilot(ReportingAgent):
    name = "copilot"
    title = "GitHub Copilot CLI"
    config_home = "~/.copilot"
    config_variable = "COPILOT_HOME"
    instruction_files = ("AGENTS.md", "copilot-instructions.md")
    instructions_folder = ".github"
    mcp = McpClues(session_variable="COPILOT_AGENT_SESSION_ID")

    def report(self, payload: Payload) -> HookReport:
        name = text_field(payload, "hook_event_name")  # SubagentStart has none
        point, lifecycle = HOOKS.get(name, (None, None))
        point = HookPoint.RESUMED if payload.get("source") == "resume" else point
        sessions = (text_field(payload, key) for key in ("parent_agent_id", "session_id", "sessionId"))
        session = next(filter(None, sessions), "")
        usual_log = self.folder() / "session-state" / session / LOG  # only a stop names it
        # No call has an id. The size tells apart two that end in the same millisecond.
        moment = f"{payload['timestamp']}/{len(json.dumps(payload))}" if "timestamp" in payload else ""
        return HookReport(
            session=session,
            transcript=text_field(payload, "transcript_path") or str(usual_log),
            folder=text_field(payload, "cwd"),
            id=moment,
            subagent=text_field(payload, "agent_id"),
            point=point,
            takes_context=name != "PreCompact",
            shows_notices=name in ("UserPromptSubmit", "PostToolUse"),
            lifecycle=lifecycle,
            prompt=text_field(payload, "prompt"),
            reply=text_field(payload, "last_assistant_message"),
            use=_use(payload, moment) if point in (HookPoint.BEFORE_TOOL, HookPoint.AFTER_TOOL) else None,
        )

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        """Ends a turn only once the log has it, since no payload holds the reply."""
        report = self.report(payload)
        if report.lifecycle is EventKind.TURN_END and not report.subagent:
            _wait_for_log(report.transcript, text_field(payload, "timestamp"))
        return report.events(arrival)

    def render(self, hook_call: HookCall, reply: HookReply) -> str:
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
        said = denial if reply.blocks else {"additionalContext": reply.text}
        # The client takes lines of this type out of the output, and adds them to its timeline.
        shown = [{"type": "progress", "message": line} for line in reply.notice.splitlines()]
        return "\n".join(map(json.dumps, [*shown, said] if reply.text else shown))

    def sent(self, payload: Payload, hooks_of: str) -> bool:
        # Claude Code's own payloads have no timestamp, and always name a transcript of another form.
        if hooks_of != "claude-code" or "timestamp" not in payload or "cursor_version" in payload:
            return False
        return Path(str(payload.get("transcript_path") or LOG)).name == LOG

    def setup(self) -> AgentSetup:
        from .setup import CopilotSetup

        return CopilotSetup()

    def transcript_reader(self) -> type[TranscriptReader]:
        from .transcript import CopilotTranscriptReader

        return CopilotTranscriptReader


AGENT = Copilot()


def _use(payload: Payload, moment: str) -> ToolUse:
    result = as_object(payload.get("tool_result"))
    failed = payload["hook_event_name"] == "PostToolUseFailure"
    return tool_use(
        moment,
        text_field(payload, "tool_name"),
        payload.get("tool_input"),
        text_field(result, "text_result_for_llm") if result else None,
        error=text_field(payload, "error") if failed else None,
        ending=text_field(result, "result_type"),
    )


def _wait_for_log(log: str, moment: str) -> None:
    """Waits until the log reaches the moment. Copilot writes it in batches, a little after the hook."""
    deadline = time.monotonic() + _LOG_WAIT_SECONDS
    # After a quick first turn there is no log yet, only the session's folder.
    while os.path.isdir(os.path.dirname(log)) and time.monotonic() < deadline:
        if str(next(latest_rows(log, '"timestamp"'), {}).get("timestamp", "")) >= moment:
            return
        time.sleep(0.05)
