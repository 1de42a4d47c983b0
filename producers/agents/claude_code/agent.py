"""Claude Code's hooks, and what else it tells Afterword."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model.events import Event, EventKind
from ....shared.model.hook_calls import HookCall
from ..common.inputs import text_field
from ..common.messages import remark_events, reply_events, sent_by, tagged, user_events
from ..common.standard_hooks import POINTS, StandardHooksAgent, base_event, call_in
from ..common.tools import is_worth_keeping
from ..contract import SCRIPTED, AgentNotes, AgentSetup, McpClues, Payload, TranscriptReader
from .dialogs import typed_answers
from .senders import SDK, is_prompt_from_person
from .settings import reads_agents_md

_LIFECYCLE = {
    "SessionStart": EventKind.SESSION_START,
    "SessionEnd": EventKind.SESSION_END,
    "Stop": EventKind.TURN_END,
    "StopFailure": EventKind.TURN_END,
    # What the context is about to lose is learned now, so that it can be handed back afterwards.
    "PreCompact": EventKind.SESSION_END,
}
HOOK_EVENTS = (*POINTS, "SubagentStop", "PostCompact", "SessionEnd")
_SUMMARY_TRAILERS = ("\nIf you need specific details", "\nPlease continue the conv", "\nContinue the conv")


class ClaudeCode(StandardHooksAgent):
    name = "claude-code"
    title = "Claude Code"
    config_home = "~/.claude"
    config_variable = "CLAUDE_CONFIG_DIR"
    instruction_files = ("CLAUDE.md", "CLAUDE.local.md")
    instructions_folder = ".claude"
    mcp = McpClues(
        call_id_key="claudecode/toolUseId",
        first_session_variable="CLAUDE_CODE_SESSION_ID",  # stale after `/clear`, wrong under `--continue`
        folder_variable="CLAUDE_PROJECT_DIR",
    )

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        base, name = base_event(payload, arrival), payload["hook_event_name"]
        base = replace(
            base,
            # The turn's id makes a payload that is sent twice, by a hook wired twice, one event.
            delivery=text_field(payload, "prompt_id") or arrival.delivery,
            folder=arrival.folder or base.folder,
            subagent=bool(payload.get("agent_id")),
        )
        is_scripted = SCRIPTED in payload
        if name == "UserPromptSubmit":
            # Otherwise only the turn's row will tell an editor from a script.
            if is_scripted or payload.get("source") != SDK:
                sender = sent_by(base, person=not is_scripted and is_prompt_from_person(payload))
                yield from user_events(text_field(payload, "prompt"), sender)
        elif name in ("PostToolUse", "PostToolUseFailure") and is_worth_keeping(call := call_in(payload)):
            ref = text_field(payload, "tool_use_id") or None
            yield replace(base, kind=EventKind.TOOL, delivery=arrival.delivery, ref=ref, tool=call)
            answers = typed_answers(call.name, payload.get("tool_input"), payload.get("tool_response"))
            yield from remark_events(answers, str(ref), sent_by(base, person=not is_scripted))
        elif name == "Stop":
            yield from reply_events(text_field(payload, "last_assistant_message"), base)
        # A compaction also runs SubagentStop, with no agent type.
        elif name == "SubagentStop" and payload.get("agent_type") != "":
            transcript = text_field(payload, "agent_transcript_path") or None
            base = replace(base, subagent=True, transcript=transcript)
            yield from reply_events(text_field(payload, "last_assistant_message"), base)
            yield replace(base, kind=EventKind.TURN_END)
        elif name == "PostCompact":
            yield from summary_events(text_field(payload, "compact_summary"), base)
        if name in _LIFECYCLE:
            yield replace(base, kind=_LIFECYCLE[name])

    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        if payload["hook_event_name"] == "UserPromptSubmit" and not is_prompt_from_person(payload):
            return None
        if not (found := super().hook_call(payload, arrival)):
            return None
        return replace(
            found, reads_agents_md=_reads_agents_md(payload, arrival), is_scripted=SCRIPTED in payload
        )

    def setup(self) -> AgentSetup:
        from .setup import ClaudeSetup

        return ClaudeSetup()

    def transcript_reader(self) -> type[TranscriptReader]:
        from .transcript import ClaudeTranscriptReader

        return ClaudeTranscriptReader

    def notes(self) -> AgentNotes:
        from .notes import ClaudeNotes

        return ClaudeNotes()


AGENT = ClaudeCode()


def summary_events(text: str, base: Event) -> Iterator[Event]:
    """Yields a compaction's summary, without the different wrappings that hook and transcript give it."""
    if "<summary>" in text:
        text = tagged(text, "summary")
    elif text.startswith("This session is being continued"):
        text = text.partition("\nSummary:")[2] or text.partition("\n")[2]
        for trailer in _SUMMARY_TRAILERS:
            text = text.partition(trailer)[0]
    if text := text.strip():
        yield replace(base, kind=EventKind.SUMMARY, text=text)


def _reads_agents_md(payload: Payload, arrival: Event) -> bool:
    folder = arrival.folder or text_field(payload, "cwd")
    # The transcript's place tells the client's folder, which a worker's own environment may not.
    above = Path(text_field(payload, "transcript_path")).parents
    config = above[2] if len(above) > 2 and above[1].name == "projects" else AGENT.folder()
    return os.path.isabs(folder) and reads_agents_md(folder, config)
