"""Codex CLI's hooks, and what else it tells Afterword."""

from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind, ToolCall
from ....shared.model.hook_calls import HookCall, HookPoint
from ..common.inputs import latest_rows, object_at, text_field
from ..common.messages import sent_by, typed_prompt
from ..common.standard_hooks import StandardHooksAgent, base_event
from ..common.translation import as_one_call
from ..contract import AgentSetup, McpClues, Payload, TranscriptReader
from .messages import assistant_events, user_events
from .senders import is_scripted_rollout
from .tools import result_of, tool_calls, without_namespace

# Each of these has the transcript read.
_LIFECYCLE = {
    "SessionStart": EventKind.SESSION_START,
    # A call is taken from the transcript alone: the payload has no exit code, and would hide a failure.
    "PostToolUse": EventKind.TURN_END,
    "Stop": EventKind.TURN_END,
    "SubagentStop": EventKind.TURN_END,
    # What the context is about to lose is learned now, so that it can be handed back afterwards.
    "PreCompact": EventKind.SESSION_END,
    "SessionEnd": EventKind.SESSION_END,
}
HOOK_EVENTS = (*_LIFECYCLE, "UserPromptSubmit", "PreToolUse", "SubagentStart")


class Codex(StandardHooksAgent):
    name = "codex"
    title = "Codex CLI"
    config_home = "~/.codex"
    config_variable = "CODEX_HOME"
    instruction_files = ("AGENTS.md",)
    mcp = McpClues(
        session_keys=(("x-codex-turn-metadata", "session_id"), ("threadId",)),
        session_variable="CODEX_THREAD_ID",
        starts_in_place=True,
    )

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        base, name = base_event(payload, arrival), payload["hook_event_name"]
        base = replace(
            base,
            # The turn's id makes a payload that is sent twice, by a hook wired twice, one event.
            delivery=text_field(payload, "turn_id") or base.delivery,
            transcript=text_field(payload, "agent_transcript_path") or base.transcript,
            subagent=bool(payload.get("agent_id")),
        )
        if name == "UserPromptSubmit" and not base.subagent:
            yield from _prompt_events(payload, base)
        elif name in ("Stop", "SubagentStop"):
            yield from assistant_events(text_field(payload, "last_assistant_message"), base)
        if name in _LIFECYCLE:
            ends_subagent = base.subagent and _LIFECYCLE[name] is EventKind.SESSION_END
            yield replace(base, kind=EventKind.TURN_END if ends_subagent else _LIFECYCLE[name])

    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        base = base_event(payload, arrival)
        is_prompt = "prompt" in payload and not payload.get("agent_id")
        typed = typed_prompt(_prompt_events(payload, base)) if is_prompt else ""
        found = super().hook_call(payload | {"prompt": typed}, base)
        if not found or found.point is HookPoint.BEFORE_COMPACTION:  # that hook takes no text
            return None
        return replace(found, tool=_call(payload)) if found.tool else found

    def setup(self) -> AgentSetup:
        from .setup import CodexSetup

        return CodexSetup()

    def transcript_reader(self) -> type[TranscriptReader]:
        from .transcript import CodexTranscriptReader

        return CodexTranscriptReader


AGENT = Codex()


def _prompt_events(payload: Payload, base: Event) -> Iterator[Event]:
    sender = sent_by(base, person=not is_scripted_rollout(base.transcript))
    return user_events(text_field(payload, "prompt"), sender)


def _call(payload: Payload) -> ToolCall:
    name, arguments = without_namespace(payload["tool_name"]), payload.get("tool_input")
    result = result_of(payload.get("tool_response"))
    if name == "Bash" and "tool_response" in payload and result.exit_code is None:
        result = replace(result, exit_code=_exit_code(payload))
    return as_one_call(tool_calls(name, arguments, result), name, arguments)


def _exit_code(payload: Payload) -> int | None:
    """Returns the call's exit code from the transcript, where Codex notes it before it runs the hook."""
    call_id = text_field(payload, "tool_use_id")
    for row in latest_rows(payload.get("transcript_path"), call_id):
        item = object_at(row, "payload", "item")
        if item.get("id") == call_id and isinstance(code := item.get("exit_code"), int):
            return code
    return None
