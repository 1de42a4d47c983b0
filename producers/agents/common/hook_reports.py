"""The base of an agent whose hook payloads have a form of their own."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind
from ....shared.model.hook_calls import HookCall, HookPoint
from ..contract import Agent, Payload
from .messages import reply_events, typed_text, user_events
from .tool_use import ToolUse


@dataclass(frozen=True, kw_only=True)
class HookReport:
    """What one payload says, in terms from which both capture and serving follow."""

    session: str
    folder: str
    id: str  # the same when the agent runs two of our hooks for this one event; empty if it gives none
    transcript: str = ""  # to catch up from
    subagent: str = ""
    point: HookPoint | None = None  # asks for what is injected there
    takes_context: bool = True  # whether the agent passes that on to its model
    shows_notices: bool = False  # whether its client can show the person a line there
    lifecycle: EventKind | None = None  # is captured; so a session's start sets both this and `point`
    prompt: str = ""
    reply: str = ""
    use: ToolUse | None = None

    def __post_init__(self) -> None:
        if not self.session:
            raise InvalidInput("the payload names no session")

    def base_event(self, arrival: Event) -> Event:
        return replace(
            arrival,
            session=self.session,
            delivery=self.id or arrival.delivery,
            # The arrival's folder may be inherited from another agent that started this one.
            folder=self.folder or arrival.folder,
            transcript=self.transcript or None,
            subagent=bool(self.subagent),
        )

    def events(self, arrival: Event) -> Iterator[Event]:
        base = self.base_event(arrival)
        if self.prompt and not self.subagent:  # a subagent's prompt was written by its caller
            yield from user_events(self.prompt, base)
        yield from reply_events(self.reply, base)
        if self.use and self.point is HookPoint.AFTER_TOOL:
            yield from self.use.events(base if self.use.id else replace(base, delivery=arrival.delivery))
        if self.lifecycle and not self.subagent:
            yield replace(base, kind=self.lifecycle)

    def hook_call(self, arrival: Event) -> HookCall | None:
        opens_subagent = self.subagent and self.point in (HookPoint.START, HookPoint.PROMPT)
        point = HookPoint.SUBAGENT if opens_subagent else self.point
        text = typed_text(self.prompt) if point is HookPoint.PROMPT else ""
        if not point or (point is HookPoint.PROMPT and not text) or (self.use and self.use.stopped):
            return None
        return HookCall(
            point=point,
            agent=arrival.agent,
            session=self.session,
            subagent=self.subagent,
            time=arrival.time or 0,
            project=arrival.project,
            folder=self.folder or arrival.folder,
            text=text,
            tool=self.use.whole() if self.use else None,
            ref=self.use.id if self.use and self.use.id else None,
            own_call=bool(self.use and self.use.own),
            takes_context=self.takes_context,
            shows_notices=self.shows_notices,
        )


class ReportingAgent(Agent):
    @abstractmethod
    def report(self, payload: Payload) -> HookReport: ...

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        return self.report(payload).events(arrival)

    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        return self.report(payload).hook_call(arrival)
