"""The hook format that Claude Code introduced. Codex CLI uses all of it, and Gemini CLI its basic fields."""

import json
from dataclasses import replace

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, ToolCall
from ....shared.model.hook_calls import HookCall, HookPoint, HookReply
from ..contract import Agent, Payload
from .inputs import text_field
from .messages import typed_text
from .tools import any_call, is_own_tool

POINTS = {
    "SessionStart": HookPoint.START,
    "SubagentStart": HookPoint.SUBAGENT,
    "UserPromptSubmit": HookPoint.PROMPT,
    "PreToolUse": HookPoint.BEFORE_TOOL,
    "PostToolUse": HookPoint.AFTER_TOOL,
    "PostToolUseFailure": HookPoint.AFTER_TOOL,
    "Stop": HookPoint.STOP,
    "PreCompact": HookPoint.BEFORE_COMPACTION,
}
# A fork has a new id, but begins with its parent's context, so there is nothing to tell it.
_STARTS = {"resume": HookPoint.RESUMED, "compact": HookPoint.COMPACTED, "fork": None}


def base_event(payload: Payload, arrival: Event) -> Event:
    """Returns the arrival with the payload's session, folder and transcript."""
    if not text_field(payload, "hook_event_name") or not (session := text_field(payload, "session_id")):
        raise InvalidInput("the payload has no hook_event_name or no session_id")
    return replace(
        arrival,
        session=session,
        # The arrival's folder may be inherited from another agent that started this one.
        folder=text_field(payload, "cwd") or arrival.folder,
        transcript=text_field(payload, "transcript_path") or None,
    )


def call_in(payload: Payload) -> ToolCall:
    error = text_field(payload, "error") if payload["hook_event_name"] == "PostToolUseFailure" else None
    name, arguments = text_field(payload, "tool_name"), payload.get("tool_input")
    interrupted = bool(payload.get("is_interrupt"))
    return any_call(name, arguments, payload.get("tool_response"), error=error, interrupted=interrupted)


def standard_reply(hook_call: HookCall, reply: HookReply, said: dict[str, str]) -> str:
    """Returns the reply with what is `said` to the model, and the notice that only the person is shown."""
    for_model = {"hookSpecificOutput": {"hookEventName": hook_call.event} | said} if reply.text else {}
    return json.dumps(for_model | ({"systemMessage": reply.notice} if reply.notice else {}))


class StandardHooksAgent(Agent):
    """The base of an agent whose hooks send and take this format."""

    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        point = POINTS.get(name := payload["hook_event_name"])
        if point is HookPoint.START:
            point = _STARTS.get(payload.get("source", ""), point)
        text = typed_text(payload.get("prompt") or "") if point is HookPoint.PROMPT else ""
        says_nothing = point is HookPoint.PROMPT and not text
        compacting = point is HookPoint.SUBAGENT and payload.get("agent_type") == ""
        if not point or says_nothing or compacting or payload.get("stop_hook_active"):
            return None
        call = call_in(payload) if point in (HookPoint.BEFORE_TOOL, HookPoint.AFTER_TOOL) else None
        return HookCall(
            point=point,
            event=name,
            agent=arrival.agent,
            session=payload["session_id"],
            subagent=payload.get("agent_id") or "",
            time=arrival.time or 0,
            project=arrival.project,
            folder=arrival.folder or payload.get("cwd"),
            text=text,
            tool=call,
            ref=payload.get("tool_use_id"),
            own_call=bool(call and is_own_tool(call.name)),
            shows_notices=point is not HookPoint.BEFORE_COMPACTION,
        )

    def render(self, hook_call: HookCall, reply: HookReply) -> str:
        if hook_call.point is HookPoint.BEFORE_COMPACTION:
            return " ".join(reply.text.split())  # it is added to the instructions for the summary
        if hook_call.point is HookPoint.STOP and reply.blocks:
            return json.dumps({"decision": "block", "reason": reply.text})
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
        said = denial if reply.blocks else {"additionalContext": reply.text}
        return standard_reply(hook_call, reply, said)
