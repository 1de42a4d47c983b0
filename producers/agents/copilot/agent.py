"""GitHub Copilot CLI's hooks, in their PascalCase form, and what else it tells Afterword.

That form names the event and gives the common tool names. It is also what Copilot sends to a
repository's Claude Code hooks.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model.events import Event, EventKind
from ....shared.model.hook_calls import HookCall, HookPoint, HookReply
from ..common.answers import typed_answer
from ..common.hook_only import HookOnlyAgent, HookReport, ToolUse
from ..common.inputs import as_object, text_field
from ..common.refusals import is_guards_denial
from ..contract import AgentSetup, McpClues, Payload
from .log import automated_turns, last_reply, refusal_events, refusals, wait_for_log
from .todos import todo_call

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
_COMMON = {
    "skill": "Skill",
    "update_todo": "TodoWrite",
    **dict.fromkeys(("report_intent", "list_bash"), "TaskList"),
    "stop_bash": "TaskStop",
}
# A command that fails is reported as a success, with this last line.
_EXIT = re.compile(r"\n?<[^<>\n]{0,80}exit code (-?\d+)>\s*\Z")
_REFUSED = re.compile(
    r"Permission denied and could not request|Permission to (?:run|access) this|The user rejected this tool"
    r"|Denied by preToolUse hook"
)
_QUESTION_TOOLS = ("AskUserQuestion", "ask_user")
_ANSWERED = "User responded:"


class Copilot(HookOnlyAgent):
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
        # No call has an id. The size tells apart two that end in the same millisecond.
        moment = f"{payload['timestamp']}/{len(json.dumps(payload))}" if "timestamp" in payload else ""
        return HookReport(
            session=next(filter(None, sessions), ""),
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
        report = self.report(payload)
        base = report.base_event(arrival)
        if report.lifecycle is EventKind.TURN_END and not report.subagent:
            log, stopped_at = text_field(payload, "transcript_path"), text_field(payload, "timestamp")
            wait_for_log(log, stopped_at)
            yield from automated_turns(log, base)
            yield from refusals(log, base)
            if said := last_reply(log, stopped_at):
                report = replace(report, id=text_field(said, "messageId"), reply=text_field(said, "content"))
        yield from report.events(arrival)
        if report.use and report.use.stopped:
            yield from refusal_events(report.use.output, base)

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
        return Path(str(payload.get("transcript_path") or "events.jsonl")).name == "events.jsonl"

    def setup(self) -> AgentSetup:
        from .setup import CopilotSetup

        return CopilotSetup()


AGENT = Copilot()


def _use(payload: Payload, moment: str) -> ToolUse:
    name, given = text_field(payload, "tool_name"), payload.get("tool_input")
    arguments, result = as_object(given), as_object(payload.get("tool_result"))
    error, output = text_field(payload, "error"), text_field(result, "text_result_for_llm")
    ended = _EXIT.search(output) if name in ("Bash", "read_bash") else None
    outran_its_wait = name == "Bash" and bool(result) and not ended and arguments.get("mode") != "async"
    refused = result.get("result_type") in ("denied", "rejected") or bool(_REFUSED.match(error))
    patch = given if isinstance(given, str) else arguments.get("input") or arguments.get("patch")
    is_answer = name in _QUESTION_TOOLS and output.startswith(_ANSWERED)
    todos = todo_call(text_field(arguments, "query")) if name == "sql" and not error else None
    return ToolUse(
        id=moment,
        name=name,
        common="TodoWrite" if todos else _COMMON.get(name, name),
        arguments=todos or arguments,
        patch=patch if name == "Edit" and isinstance(patch, str) else "",
        output=error or (output[: ended.start()] if ended else output),
        exit_code=int(ended[1]) if ended else 0,
        failed=payload["hook_event_name"] == "PostToolUseFailure",
        stopped=outran_its_wait or refused or is_guards_denial(error),
        own=name.startswith("afterword-"),
        typed=(typed_answer(arguments, [output.removeprefix(_ANSWERED)]),) if is_answer else (),
    )
