"""The base of an agent that has no transcript reader, so that its hooks alone tell what happened."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind, ToolCall
from ....shared.model.hook_calls import HookCall, HookPoint
from ..contract import Agent, Payload
from .messages import remark_events, reply_events, sent_by, typed_text, user_events
from .patches import changes_in_patch, edit_calls
from .translation import as_one_call, blocked, call_events, shell_call, translated

# The agents' names for a tool's arguments, with the common ones.
_ARGUMENTS = {
    **dict.fromkeys(("old_str", "oldString"), "old_string"),
    **dict.fromkeys(("new_str", "newString"), "new_string"),
    **dict.fromkeys(("file_text", "contents"), "content"),
}


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    """A tool call as its agent reports it, before or after it has run."""

    id: str  # empty if the agent gives none
    name: str
    common: str  # the name of the common tool that is like it
    arguments: Payload  # under the common tool's names: for `Bash`, `command` and perhaps `description`
    patch: str = ""  # of a tool that edits by a patch
    output: str = ""
    exit_code: int = 0
    failed: bool = False
    stopped: bool = False  # by the user or by a hook, or it had not ended
    own: bool = False  # it is one of Afterword's tools
    typed: tuple[str, ...] = ()  # what a person wrote in answering or refusing it

    def kept(self) -> list[ToolCall]:
        """Returns the calls that are captured, which for a patch is one for each file."""
        calls = [] if self.own else self._calls()
        return blocked(calls, self.output) if self.stopped else calls

    def whole(self) -> ToolCall:
        """Returns what triggers and fixes are matched against."""
        return replace(as_one_call(self._calls(), self.common, self._given()), name=self.name)

    def _calls(self) -> list[ToolCall]:
        if changes := changes_in_patch(self.patch):
            edits = edit_calls(changes, self.output if self.failed else None)
            return [replace(call, name=self.name) for call in edits]
        if self.common == "Bash" and not self.failed:
            command, purpose = (str(self.arguments.get(key) or "") for key in ("command", "description"))
            return shell_call(self.name, command, self.output, self.exit_code, purpose=purpose)
        failed = self.failed or self.exit_code != 0
        return translated(self.name, self.common, self._given(), self.output, failed=failed)

    def _given(self) -> Payload:
        names = {"name": "skill", "id": "skill"} if self.common == "Skill" else _ARGUMENTS
        return {names.get(key, key): value for key, value in self.arguments.items()}


@dataclass(frozen=True, kw_only=True)
class HookReport:
    """What one payload says, in terms from which both capture and serving follow."""

    session: str
    folder: str
    id: str  # the same when the agent runs two of our hooks for this one event; empty if it gives none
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
            subagent=bool(self.subagent),
        )

    def events(self, arrival: Event) -> Iterator[Event]:
        base = self.base_event(arrival)
        if self.prompt and not self.subagent:  # a subagent's prompt was written by its caller
            yield from user_events(self.prompt, base)
        yield from reply_events(self.reply, base)
        if self.use and self.point is HookPoint.AFTER_TOOL:
            yield from call_events(self.use.kept(), self.use.id or arrival.delivery, base)
            yield from remark_events(self.use.typed, "typed", sent_by(base, person=True))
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


class HookOnlyAgent(Agent):
    @abstractmethod
    def report(self, payload: Payload) -> HookReport: ...

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        return self.report(payload).events(arrival)

    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        return self.report(payload).hook_call(arrival)
