"""OpenCode's tool calls, the same from the plugin and from the database."""

import re

from ..common.answers import questions_in, typed_answer
from ..common.inputs import as_object, text_field
from ..common.refusals import is_guards_denial
from ..common.tool_use import ToolUse
from ..contract import Payload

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


def tool_use(payload: Payload, *, failed: bool) -> ToolUse:
    """Returns a call that is given as plugin.js sends it: with `id`, `tool`, `input`, `text` and `exit`."""
    name, arguments = text_field(payload, "tool"), as_object(payload.get("input"))
    common, output = _COMMON.get(name, name), text_field(payload, "text")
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
