"""What was put into a context, and by which channel."""

from dataclasses import dataclass, field
from enum import StrEnum


class Channel(StrEnum):
    START = "start"
    SUBAGENT = "subagent"
    PROMPT = "prompt"
    TOOL = "tool"
    FILE = "file"  # it is switched with `tool`
    FAILURE = "failure"
    GUARD = "guard"
    REMINDER = "reminder"
    ASK = "ask"  # a request to the agent, which holds no records
    MCP = "mcp"  # the agent asked


CAPTURE = "capture"  # what a pause names in place of a channel, to stop the capture of events
COMPACTION = "compaction"  # in place of a channel: all before it has left the context
OPENINGS = (Channel.START, Channel.SUBAGENT)
BUDGETED = (Channel.PROMPT, Channel.TOOL, Channel.FILE, Channel.FAILURE)
SWITCHES = (Channel.START, Channel.PROMPT, Channel.TOOL, Channel.FAILURE, Channel.GUARD)


@dataclass(frozen=True, kw_only=True)
class Injection:
    """What one channel put into a context at one time."""

    id: str
    time: float
    channel: str
    chars: int = 0
    subagent: str = ""
    ref: str | None = None  # the tool call that it came with, or else the hook's point
    records: list[str] = field(default_factory=list)
    exploring: list[str] = field(default_factory=list)  # those of them that had the kept slot
