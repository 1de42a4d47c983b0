"""The payloads that plugin.js sends from OpenCode, and what else that agent tells Afterword."""

import json
import re

from ....shared.model.events import EventKind
from ....shared.model.hook_calls import HookCall, HookPoint, HookReply
from ..common.answers import questions_in, typed_answer
from ..common.hook_only import HookOnlyAgent, HookReport, ToolUse
from ..common.inputs import as_object, text_field
from ..common.refusals import is_guards_denial
from ..contract import AgentSetup, McpClues, Payload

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
_COMMON = {
    "bash": "Bash",
    "shell": "Bash",
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "patch": "Edit",
    "grep": "Grep",
    "glob": "Glob",
    "list": "LS",
    "webfetch": "WebFetch",
    "websearch": "WebSearch",
    "task": "Agent",
    "subagent": "Agent",
    "skill": "Skill",
    "todowrite": "TodoWrite",
    "question": "AskUserQuestion",
}
_STOPPED = re.compile(r"The user (?:rejected|dismissed|has specified)|Tool execution (?:abort|interr)")
_REFUSAL = "The user rejected permission to use this specific tool call with the following feedback: "
_AFTER_ANSWERS = '". You can now continue'
# What the client wraps around a subagent's report, or adds to a command's output.
_ADDED = {
    "Agent": re.compile(r"^</?(?:task|task_result|subagent)\b[^>\n]*>$\n?", re.MULTILINE),
    "Bash": re.compile(r"\n?Exited with code \d+\Z"),
}
# Version 2 calls MCP tools from a script, whose result repeats theirs.
_OWN_IN_SCRIPT = re.compile(r"tools\W{1,2}afterword")


class OpenCode(HookOnlyAgent):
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
            subagent=text_field(payload, "subagent"),
            point=point,
            takes_context=name in _CARRY_TEXT,
            shows_notices=payload.get("toasts") is True,
            lifecycle=lifecycle,
            prompt=text if name == "prompt" else "",
            reply=text if name == "reply" else "",
            use=_use(payload, text) if "tool" in payload else None,
        )

    def render(self, hook_call: HookCall, reply: HookReply) -> str:
        fields = {"deny" if reply.blocks else "context": reply.text, "notice": reply.notice}
        return json.dumps({name: text for name, text in fields.items() if text})

    def setup(self) -> AgentSetup:
        from .setup import OpenCodeSetup

        return OpenCodeSetup()


AGENT = OpenCode()


def _use(payload: Payload, output: str) -> ToolUse:
    name, arguments = text_field(payload, "tool"), as_object(payload.get("input"))
    common, failed = _COMMON.get(name, name), payload["event"] == "tool_error"
    # A command that timed out or was aborted has a null for its exit code.
    killed = common == "Bash" and payload.get("exit", 0) is None
    script = str(arguments.get("code")) if name == "execute" else ""
    return ToolUse(
        id=text_field(payload, "id"),
        name=name,
        common=common,
        arguments=arguments,
        patch=text_field(arguments, "patchText") if common == "Edit" else "",
        output=_ADDED[common].sub("", output) if common in _ADDED else output,
        exit_code=int(payload.get("exit") or 0) if common == "Bash" else 0,
        failed=failed,
        stopped=killed or (failed and (is_guards_denial(output) or bool(_STOPPED.search(output)))),
        own=name.startswith("afterword_") or bool(_OWN_IN_SCRIPT.search(script)),
        typed=_reason(output) if failed else _answers(arguments, output) if name == "question" else (),
    )


def _reason(error: str) -> tuple[str, ...]:
    return (error.removeprefix(_REFUSAL),) if error.startswith(_REFUSAL) else ()


def _answers(arguments: Payload, output: str) -> tuple[str, ...]:
    """Returns the typed answers from a list of `"QUESTION"="ANSWER"`, in which nothing is escaped."""
    rest, typed = output.rpartition(_AFTER_ANSWERS)[0], []
    for question in reversed(questions_in(arguments)):
        before, found, answer = rest.rpartition(f'"{question.get("question")}"="')
        if found:
            typed.append(typed_answer(question, [answer]))
            rest = before.removesuffix('", ')
    return tuple(reversed(typed))
