"""What an agent's file provides. The pieces are plain data: ops/ writes, checks and removes them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ....shared.model.events import Event
from ....shared.model.occasion import Occasion, Reply

# Marks what `setup` wrote, wherever it was installed. Changing it would strand what is already written.
MARK = "managed by afterword setup"
BLOCK_BEGIN, BLOCK_END = f"<!-- BEGIN {MARK} -->", f"<!-- END {MARK} -->"

Payload = dict[str, Any]
# The agent's own folders and files, under names that its file chooses. `folder` holds the user's settings.
Places = Mapping[str, Path]


@dataclass(frozen=True, kw_only=True)
class Commands:
    """How an agent calls this installation."""

    hook: str  # a shell command, the same for every event; it holds MARK
    hook_seconds: int
    mcp: list[str]
    mcp_env: dict[str, str]

    @property
    def mcp_server(self) -> Payload:
        """In the form that most agents' settings take."""
        return {"command": self.mcp[0], "args": self.mcp[1:], "env": self.mcp_env}


@dataclass(frozen=True, kw_only=True)
class Piece:
    what: str  # in messages, such as "hooks" or "MCP server"
    file: Path
    plain_json: bool = False  # the agent takes no comments in this file, so one that has any is refused


@dataclass(frozen=True, kw_only=True)
class Hooks(Piece):
    """One handler for each event, under `hooks` in a shared JSON file. Each holds `Commands.hook`."""

    handlers: Mapping[str, Payload]
    grouped: bool = True  # EVENT: [{"hooks": [HANDLER]}], or else EVENT: [HANDLER]


@dataclass(frozen=True, kw_only=True)
class JsonEntry(Piece):
    """An object of ours in a shared JSON file. Keys that the user adds to it stay until it is removed."""

    at: tuple[str, ...]
    value: Payload
    # The agent rewrites this file all the time: it is not backed up, and only this entry is watched.
    volatile: bool = False


@dataclass(frozen=True, kw_only=True)
class JsonDefault(Piece):
    """A value that is set if its key is missing, and removed only if we set it and no hooks remain."""

    at: tuple[str, ...]
    value: Any


@dataclass(frozen=True, kw_only=True)
class JsonListItem(Piece):
    """Added once, so that the user can take it out for good, and removed only if we added it."""

    at: tuple[str, ...]
    value: str


@dataclass(frozen=True, kw_only=True)
class OwnFile(Piece):
    """A file that is wholly ours. Its text holds MARK; a file without that is the user's, and stays."""

    text: str


@dataclass(frozen=True, kw_only=True)
class HookFile(OwnFile):
    """A file of ours that holds `Commands.hook`, as a JSON string, for all events."""


@dataclass(frozen=True, kw_only=True)
class TextBlock(Piece):
    """Lines between BLOCK_BEGIN and BLOCK_END in a shared Markdown file."""

    text: str


@dataclass(frozen=True, kw_only=True)
class TomlTable(Piece):
    """A table of ours in a shared TOML file, with MARK on its header. One without that is the user's.

    It has no closing marker, since an agent that edits the file would put its new tables before that.
    """

    at: tuple[str, ...]
    value: Payload  # keys that the user adds stay
    defaults: Payload  # written once, so that the user can change them


@dataclass(frozen=True, kw_only=True)
class Notice(Piece):
    """What the user has yet to do before our pieces work. `setup` and `doctor` say it, unless it is empty."""

    text: str


@dataclass(frozen=True, kw_only=True)
class Obstacle(Piece):
    """A value in a JSON file that keeps our pieces from working. It is reported, and never changed."""

    at: tuple[str, ...]
    value: Any


class Agent(Protocol):
    """A module. `arrival` says how and when a payload came."""

    AGENT: str  # as in `--agent`
    TITLE: str

    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        """What to capture. Raises InvalidInput for a payload that makes no sense."""

    def occasion(self, payload: Payload, arrival: Event) -> Occasion | None:
        """None if there is nothing to answer."""

    def render(self, occasion: Occasion, reply: Reply) -> str:
        """What the hook prints: one line."""

    def places(self) -> Places:
        """From the environment. `setup` records them, so nothing below reads the environment for a path."""

    def is_installed(self, places: Places) -> bool:
        """Without running it."""

    def pieces(self, places: Places, commands: Commands) -> list[Piece]:
        """All that `setup` writes."""

    def probe(self, session: str, folder: str) -> tuple[str, Payload]:
        """The event and the payload of a session's start, for `doctor` to send."""
