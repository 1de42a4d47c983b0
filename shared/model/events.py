"""One thing that happened in a session, in a form that is the same for every agent.

The hook imports this when it spools, so it needs only the standard library.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

# The speaker of a user's turn that a script, a schedule or another agent sent. Its record has this key in
# its metadata.
AUTOMATED = "automated"
SUBAGENT = "subagent"  # a key in the metadata of a call that a subagent made, out of its caller's sight


class EventKind(StrEnum):
    PROMPT = "prompt"
    REPLY = "reply"
    SUMMARY = "summary"  # what the agent kept of its context at a compaction
    TOOL = "tool"
    SESSION_START = "session_start"
    TURN_END = "turn_end"
    SESSION_END = "session_end"


# These only mark a point in a session.
LIFECYCLE = (EventKind.SESSION_START, EventKind.TURN_END, EventKind.SESSION_END)


class Route(StrEnum):
    """How an event arrived. One of an agent's session that arrives by several routes is stored once."""

    HOOK = "hook"
    TRANSCRIPT = "transcript"
    DATABASE = "database"  # the agent's own, of all its sessions
    MARKDOWN = "markdown"  # a rendering for people to read, whose turns have no ids
    CONVERSATION = "conversation"


class Pairing(StrEnum):
    """What an agent's routes agree on about a call to which they give different ids."""

    CONTENT = "content"  # all of its input and its result
    TARGET = "target"  # the command and whether it succeeded, or the name of the file


class ObservationType(StrEnum):
    PROMPT = "prompt"
    REPLY = "reply"
    SEARCH = "search"
    FILE_READ = "file_read"
    FILE_EDIT = "file_edit"
    COMMAND = "command"
    WEB = "web"
    SUBAGENT = "subagent"
    COMMIT = "commit"  # read from a repository, and in no session
    OTHER = "other"


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    INTERRUPTED = "interrupted"  # stopped or declined by the user


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """A finished tool call, at full length."""

    name: str  # the agent's own name for the tool
    common: str = ""  # the name of the common tool like it, by which a trigger matches in any agent
    type: ObservationType
    outcome: Outcome = Outcome.SUCCESS
    subject: str = ""  # the command line, search pattern, URL or query
    purpose: str = ""  # the agent's own description of the call
    files: tuple[str, ...] = ()  # the paths that the call names
    arguments: str = ""  # any other input, as text
    before: str = ""  # an edit's old text
    after: str = ""  # an edit's new text, or a written file
    output: str = ""

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> "ToolCall":
        typed: dict[str, Any] = {"type": ObservationType(fields["type"]), "files": tuple(fields["files"])}
        typed["outcome"] = Outcome(fields["outcome"])
        return cls(**fields | typed)


@dataclass(frozen=True, kw_only=True)
class Event:
    """One prompt, reply or tool call, or a point in a session's life, before it is stored."""

    kind: EventKind
    channel: Route
    agent: str
    session: str  # the source's own id
    delivery: str  # the same each time this channel delivers this event
    time: float | None = None  # seconds since the epoch
    latest: float | None = None  # if `time` is rough: the latest that it can have happened
    ref: str | None = None  # the source's own id for the tool call or the turn
    paired_by: Pairing | None = None  # set if another route gives the call another `ref`
    project: str | None = None  # a name that the user chose; otherwise `folder` decides
    folder: str | None = None
    origin: str | None = None  # the folder's remote, if the transcript names it
    branch: str | None = None  # the one that is checked out in the folder
    transcript: str | None = None  # a path to catch up from
    speaker: str | None = None  # a named person in a conversation, or AUTOMATED
    subagent: bool = False
    text: str = ""
    tool: ToolCall | None = None
    author: str | None = None
    location: dict[str, Any] | None = None  # `folder`'s project, as its own machine found it

    def to_wire(self) -> dict[str, Any]:
        fields = {**vars(self), "tool": self.tool and vars(self.tool)}
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> "Event":
        typed: dict[str, Any] = {"kind": EventKind(fields["kind"]), "channel": Route(fields["channel"])}
        typed["tool"] = ToolCall.from_wire(fields["tool"]) if fields.get("tool") else None
        typed["paired_by"] = Pairing(fields["paired_by"]) if fields.get("paired_by") else None
        return cls(**fields | typed)
