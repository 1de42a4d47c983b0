"""Gemini CLI's hooks, and what else it tells Afterword."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind, ToolCall
from ....shared.model.hook_calls import OPENINGS, HookCall, HookPoint, HookReply
from ..common.inputs import latest_rows, text_field
from ..common.messages import typed_prompt
from ..common.standard_hooks import base_event, standard_reply
from ..common.tools import is_own_tool, response_text
from ..common.translation import as_one_call
from ..contract import Agent, AgentSetup, McpClues, Payload, TranscriptReader
from .messages import user_events
from .tools import common_name, tool_calls

# Not PreCompress, which runs before every request to the model.
_POINTS = {
    "SessionStart": HookPoint.START,
    "BeforeAgent": HookPoint.PROMPT,
    "BeforeTool": HookPoint.BEFORE_TOOL,
    "AfterTool": HookPoint.AFTER_TOOL,
    "AfterAgent": HookPoint.STOP,
}
HOOK_EVENTS = (*_POINTS, "SessionEnd")
_LIFECYCLE = {"SessionStart": EventKind.SESSION_START, "SessionEnd": EventKind.SESSION_END}


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    config_home = "~"
    config_variable = "GEMINI_CLI_HOME"
    config_subfolder = ".gemini"
    instruction_files = ("GEMINI.md",)
    mcp = McpClues(starts_in_place=True)

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        """Yields only an event that has the chat read. A payload's texts differ, and would be doubled.

        Its call has no id, its prompt has commands expanded, and its reply joins all of the turn's texts.
        """
        base = base_event(payload, arrival)
        yield replace(base, kind=_LIFECYCLE.get(payload["hook_event_name"], EventKind.TURN_END))

    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        base, name = base_event(payload, arrival), payload["hook_event_name"]
        point = HookPoint.RESUMED if payload.get("source") == "resume" else _POINTS.get(name)
        prompt = text_field(payload, "prompt") if point is HookPoint.PROMPT else ""
        text = typed_prompt(user_events(prompt, base))
        if not point or (point is HookPoint.PROMPT and not text) or payload.get("stop_hook_active"):
            return None
        call = _call(payload) if point in (HookPoint.BEFORE_TOOL, HookPoint.AFTER_TOOL) else None
        return HookCall(
            point=point,
            event=name,
            agent=base.agent,
            session=base.session,
            time=base.time or 0,
            project=base.project,
            folder=base.folder,
            text=text,
            tool=call,
            ref=_call_id(payload) if call else None,
            own_call=bool(call and is_own_tool(call.common)),
            # A start's text is put before the first prompt, and on resuming the client drops both.
            # So the opening waits, and comes with that prompt's own answer.
            takes_context=point in (HookPoint.PROMPT, HookPoint.AFTER_TOOL),
            shows_notices=point not in OPENINGS,  # at a start, its screen may not be listening yet
        )

    def render(self, hook_call: HookCall, reply: HookReply) -> str:
        if hook_call.point is HookPoint.STOP and reply.blocks:
            # The reason becomes a prompt, and these tags keep it from being captured as the user's.
            return json.dumps({"decision": "deny", "reason": f"<hook_context>{reply.text}</hook_context>"})
        if reply.blocks:
            return json.dumps({"decision": "deny", "reason": reply.text})
        return standard_reply(hook_call, reply, {"additionalContext": reply.text})

    def setup(self) -> AgentSetup:
        from .setup import GeminiSetup

        return GeminiSetup()

    def transcript_reader(self) -> type[TranscriptReader]:
        from .transcript import GeminiTranscriptReader

        return GeminiTranscriptReader


AGENT = Gemini()


def _call(payload: Payload) -> ToolCall:
    name, arguments = payload["tool_name"], payload.get("tool_input")
    response = payload.get("tool_response") or {}
    output = response_text(response.get("llmContent"))
    calls = tool_calls(name, arguments, output, failed=bool(response.get("error")))
    return replace(as_one_call(calls, common_name(name), arguments), name=name)


def _call_id(payload: Payload) -> str | None:
    """Returns the id that the chat noted before the call ran. Ratings are inferred by that id."""
    wanted = (payload["tool_name"], payload.get("tool_input"))
    for row in latest_rows(payload.get("transcript_path"), '"toolCalls"'):
        for call in row.get("toolCalls") or ():
            if (call.get("name"), call.get("args")) == wanted:
                return call.get("id") or None
    return None
