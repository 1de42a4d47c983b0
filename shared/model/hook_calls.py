"""One call of a hook, and the reply to it, in a form that is the same for every agent.

The hook imports this when it spools, so it needs only the standard library.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from .events import ToolCall

# `doctor` sends a session start with such an id. It is answered with its id, and nothing is stored.
PROBE = "afterword-probe-"
DETACHED = "HEAD"  # in place of a branch; git allows none that name


class HookPoint(StrEnum):
    """The point in a session at which a hook is called."""

    START = "start"  # a new session, or a cleared one
    RESUMED = "resumed"  # its context is replayed
    COMPACTED = "compacted"
    SUBAGENT = "subagent"
    PROMPT = "prompt"  # typed by a person
    BEFORE_TOOL = "before_tool"
    AFTER_TOOL = "after_tool"
    STOP = "stop"  # the agent has finished its turn, of its own accord
    BEFORE_COMPACTION = "before_compaction"


OPENINGS = (HookPoint.START, HookPoint.RESUMED, HookPoint.COMPACTED, HookPoint.SUBAGENT)


@dataclass(frozen=True, kw_only=True)
class CheckoutState:
    """What the files in a hook's folder say at that moment."""

    branch: str | None = None
    moved_at: float | None = None  # when HEAD last moved
    commands: dict[str, list[str]] = field(default_factory=dict)  # those of its manifests, by purpose


@dataclass(frozen=True, kw_only=True)
class HookCall:
    """One call of a hook, which is a chance to tell the agent something."""

    point: HookPoint
    agent: str
    session: str
    time: float
    event: str = ""  # the agent's own name for it, which a reply may have to repeat
    subagent: str = ""  # its id: a subagent has a context of its own
    project: str | None = None
    folder: str | None = None
    text: str = ""  # the prompt
    tool: ToolCall | None = None
    ref: str | None = None  # the call's id
    is_scripted: bool = False  # a script sent the prompt, which may bring memories but is nobody's rule
    own_call: bool = False  # of one of Afterword's tools
    takes_context: bool = True  # whether the agent passes on what this hook says
    shows_notices: bool = False  # whether its client shows the person a line that the model is not sent
    reads_agents_md: bool = False  # for an agent that loads a repository's AGENTS.md only in some folders
    author: str | None = None
    location: dict[str, Any] | None = None  # `folder`'s project, as its own machine found it
    checkout: CheckoutState | None = None  # as a relay read it; the store's own machine reads its folders

    def to_wire(self) -> dict[str, Any]:
        parts = {"tool": self.tool, "checkout": self.checkout}
        return vars(self) | {name: part and vars(part) for name, part in parts.items()}

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> "HookCall":
        call = fields["tool"] and ToolCall.from_wire(fields["tool"])
        typed: dict[str, Any] = {"point": HookPoint(fields["point"]), "tool": call}
        typed["checkout"] = CheckoutState(**fields["checkout"]) if fields.get("checkout") else None
        return cls(**fields | typed)


@dataclass(frozen=True)
class HookReply:
    text: str  # for the model; empty if there is only a notice
    blocks: bool = False  # stops the call, or at a stop makes the agent go on, with `text` as the reason
    notice: str = ""  # for the person; never beside a block, where some clients take it for the reason

    def to_wire(self) -> dict[str, Any]:
        """Returns the fields for a relay. One that is not upgraded yet asks for no notice, and knows none."""
        return {name: value for name, value in vars(self).items() if value or name == "text"}
