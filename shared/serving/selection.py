"""Answering a hook: every channel that has something to say, in one frame."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from ..model import identity
from ..model.hook_calls import HookCall, HookPoint, HookReply
from ..model.injections import BUDGETED, OPENINGS, SWITCHES, Channel, Injection
from ..model.memory_types import FIX
from ..search.evidence import Findings
from ..store.pauses import paused
from ..text.frame import REQUEST, framed
from ..text.items import FRAME_CHARS, Item, grouped, within
from ..text.recaps import recap_question
from . import asking, calls, files, fixes, prompts
from .context import AgentContext
from .opening import opening
from .reminders import reminder
from .taken_up import taken_up
from .tasks import Task, note_prompt, task_of

MOST_CHARS = 9_500  # UTF-16 units: agents cut a hook's text at 10,000
_SLASH_COMMAND = re.compile(r"(?<!\S)/[a-z][\w:-]*(?!\S)")  # its name tells of no topic
_RECAP = (
    "The afterword tool `recap`, or `afterword recap`, tells by day what was done, decided and left open."
)
_GUARDED = (
    "The user's guard stopped this call, once. Take it into account; if the call is still right, repeat it."
)


@dataclass(frozen=True)
class Contribution:
    """What one channel adds to a hook's reply."""

    channel: Channel
    items: list[Item]
    lines: list[str] = field(default_factory=list)

    @property
    def chars(self) -> int:
        return sum(len(line) + 1 for line in (*(item.line for item in self.items), *self.lines))


@dataclass(frozen=True)
class Offer:
    """A reply to a hook, which counts as served only once the hook has printed it."""

    reply: HookReply
    injections: list[Injection]


class Selector:
    """Selects what to inject. `find` is `SearchEngine.evidence`."""

    def __init__(
        self, find: Callable[[list[int], int | None, str], Findings], scrub: Callable[[str], str]
    ) -> None:
        self._find, self._scrub = find, scrub

    def answer(self, hook_call: HookCall, context: AgentContext, *, opening_is_due: bool) -> Offer | None:
        """Returns what the hook is to print, if anything."""
        context = replace(context, reads_agents_md=hook_call.reads_agents_md)
        channels = open_channels(context)
        triggered = calls.triggered(context, hook_call.tool) if hook_call.tool else []
        may_stop = hook_call.point is HookPoint.BEFORE_TOOL and Channel.GUARD in channels
        if may_stop and (guards := calls.guards(context, triggered)):
            return _offer(hook_call, [Contribution(Channel.GUARD, guards, [_GUARDED])], blocks=True)
        line = reminder(context, hook_call) if channels else None
        reminded = [Contribution(Channel.REMINDER, [], [line])] if line else []
        if hook_call.point in (HookPoint.STOP, HookPoint.BEFORE_COMPACTION):
            return _offer(hook_call, reminded, blocks=hook_call.point is HookPoint.STOP, bare=True)
        if not hook_call.takes_context:
            return None

        parts: list[Contribution] = []

        def add(channel: Channel, items: list[Item], lines: list[str] | None = None) -> None:
            if channel not in OPENINGS and items:
                items = [
                    fixes.owning_up(context, each, each.record.text) if each.record.type == FIX else each
                    for each in items
                ]
                items = within(items, context.room - FRAME_CHARS - _budgeted(parts))
            if items or lines:
                parts.append(Contribution(channel, items, lines or []))
                context.served.update(item.record.id for item in items)

        if opening_is_due and Channel.START in channels:
            items, lines = opening(context)
            add(Channel.SUBAGENT if context.subagent else Channel.START, items, lines)
        if hook_call.point is HookPoint.PROMPT and Channel.PROMPT in channels:
            findings = self.find(context, hook_call.text)
            if recap_question(findings.text, datetime.fromtimestamp(context.now).astimezone()):
                add(Channel.PROMPT, [], [_RECAP])
            else:
                weighed = weigh(context, findings, task_of(hook_call))
                add(Channel.PROMPT, [each.item for each in weighed if each.item])
                add(Channel.PROMPT, taken_up(context, findings.text))
            note_prompt(hook_call, findings)
            if not context.subagent:
                add(Channel.ASK, [], asking.request(context, hook_call, findings))
        if hook_call.tool and hook_call.point is HookPoint.AFTER_TOOL and Channel.FAILURE in channels:
            failure = fixes.failure_of(hook_call.tool, self._scrub)
            add(Channel.FAILURE, fixes.brought_by_failure(context, failure))
        if hook_call.tool and Channel.TOOL in channels:
            add(Channel.TOOL, calls.brought_by(context, triggered, hook_call.tool, hook_call.folder))
            room = context.room - FRAME_CHARS - _budgeted(parts)
            add(Channel.FILE, files.brought_by_opening(context, hook_call, task_of(hook_call), room))
        return _offer(hook_call, parts + reminded)

    def find(self, context: AgentContext, prompt: str) -> Findings:
        # Cut after scrubbing with room to spare, so that no secret is cut beyond recognition.
        text = self._scrub(_SLASH_COMMAND.sub("", prompt[: 2 * prompts.READ_CHARS]))[: prompts.READ_CHARS]
        return self._find(context.scopes, context.session, text)


def weigh(context: AgentContext, findings: Findings, task: Task) -> list[prompts.Weighed]:
    return prompts.weigh(context, findings, task, context.room - FRAME_CHARS)


def open_channels(context: AgentContext) -> set[Channel]:
    off = paused(context.db, context.scopes[-1], context.now, context.author)
    return {each for each in SWITCHES if getattr(context.settings, f"inject_{each}") and each not in off}


def _budgeted(parts: list[Contribution]) -> int:
    return sum(part.chars for part in parts if part.channel in BUDGETED)


def _text_of(parts: list[Contribution]) -> str:
    """Returns what is recalled in one frame, and in another what Afterword itself asks of the agent."""
    recalled = grouped(item for part in parts for item in part.items)
    recalled += [line for part in parts if part.channel != Channel.ASK for line in part.lines]
    asked = [line for part in parts if part.channel == Channel.ASK for line in part.lines]
    frames = [framed(recalled)] if recalled else []
    return "\n".join([*frames, framed(asked, REQUEST)] if asked else frames)


def _offer(
    hook_call: HookCall, parts: list[Contribution], *, blocks: bool = False, bare: bool = False
) -> Offer | None:
    if not parts:
        return None
    while True:
        text = "\n".join(line for part in parts for line in part.lines) if bare else _text_of(parts)
        if len(text.encode("utf-16-le")) <= 2 * MOST_CHARS:
            break
        max(parts, key=lambda part: len(part.items)).items.pop()
    frame = len(text) - sum(part.chars for part in parts)
    injections = [
        Injection(
            id=identity.record_id(
                hook_call.agent, hook_call.session, hook_call.time, hook_call.ref, part.channel
            ),
            time=hook_call.time,
            channel=part.channel,
            chars=part.chars + (frame if part is parts[0] else 0),
            subagent=hook_call.subagent,
            ref=hook_call.ref or hook_call.point,
            records=[item.record.id for item in part.items],
            exploring=[item.record.id for item in part.items if item.exploring],
        )
        for part in parts
    ]
    return Offer(HookReply(text, blocks), injections)
