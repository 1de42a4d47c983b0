"""A tool call in the terms that a payload and a transcript's row are both put into."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ....shared.model.events import Event, Pairing, ToolCall
from ..contract import Payload
from .messages import remark_events, sent_by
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
    paired_by: Pairing | None = None  # set if the agent's hooks and its transcript give it different ids

    def events(self, base: Event) -> Iterator[Event]:
        """Yields the finished call, and what a person typed into it."""
        yield from call_events(self.kept(), self.id or base.delivery, replace(base, paired_by=self.paired_by))
        yield from remark_events(self.typed, "typed", sent_by(base, person=True))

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
