"""The items with which an agent describes its set-up. They are plain data: ops/setup acts on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..contract import Payload

# Marks what `setup` wrote, wherever it was installed. Changing it would strand what is already written.
MARK = "managed by afterword setup"
BLOCK_BEGIN, BLOCK_END = f"<!-- BEGIN {MARK} -->", f"<!-- END {MARK} -->"


@dataclass(frozen=True, kw_only=True)
class Commands:
    """The commands by which an agent calls this installation."""

    hook: str  # a shell command, the same for every event; it holds MARK
    hook_seconds: int
    mcp: list[str]
    mcp_env: dict[str, str]

    @property
    def mcp_server(self) -> Payload:
        """Returns the server's entry, in the form that most agents' settings take."""
        return {"command": self.mcp[0], "args": self.mcp[1:], "env": self.mcp_env}


@dataclass(frozen=True, kw_only=True)
class SetupItem:
    what: str  # in messages, such as "hooks" or "MCP server"
    file: Path
    plain_json: bool = False  # the agent takes no comments in this file, so one that has any is refused


@dataclass(frozen=True, kw_only=True)
class Hooks(SetupItem):
    """One handler for each event, under `hooks` in a shared JSON file. Each holds `Commands.hook`."""

    handlers: Mapping[str, Payload]
    grouped: bool = True  # EVENT: [{"hooks": [HANDLER]}], or else EVENT: [HANDLER]


@dataclass(frozen=True, kw_only=True)
class JsonEntry(SetupItem):
    """An object of ours in a shared JSON file. Keys that the user adds to it stay until it is removed."""

    at: tuple[str, ...]
    value: Payload
    # The agent rewrites this file all the time: it is not backed up, and only this entry is watched.
    volatile: bool = False


@dataclass(frozen=True, kw_only=True)
class JsonDefault(SetupItem):
    """A value that is set if its key is missing, and removed only if we set it and no hooks remain."""

    at: tuple[str, ...]
    value: Any


@dataclass(frozen=True, kw_only=True)
class JsonListItem(SetupItem):
    """A list's item. It is added once, so the user can take it out for good, and removed only if ours."""

    at: tuple[str, ...]
    value: str


@dataclass(frozen=True, kw_only=True)
class OwnFile(SetupItem):
    """A file that is wholly ours. Its text holds MARK; a file without that is the user's, and stays."""

    text: str


@dataclass(frozen=True, kw_only=True)
class HookFile(OwnFile):
    """A file of ours that holds `Commands.hook`, as a JSON string, for all events."""


@dataclass(frozen=True, kw_only=True)
class HookScript(OwnFile):
    """A shell script of ours that runs `Commands.hook`, for all events."""


@dataclass(frozen=True, kw_only=True)
class TextBlock(SetupItem):
    """Lines between BLOCK_BEGIN and BLOCK_END in a shared Markdown file."""

    text: str


@dataclass(frozen=True, kw_only=True)
class TomlTable(SetupItem):
    """A table of ours in a shared TOML file, with MARK on its header. One without that is the user's.

    It has no closing marker, since an agent that edits the file would put its new tables before that.
    """

    at: tuple[str, ...]
    value: Payload  # keys that the user adds stay
    defaults: Payload  # written once, so that the user can change them


@dataclass(frozen=True, kw_only=True)
class Notice(SetupItem):
    """What the user has yet to do before our items work. `setup` and `doctor` say it, unless it is empty."""

    text: str


@dataclass(frozen=True, kw_only=True)
class Obstacle(SetupItem):
    """A value in a JSON file that keeps our items from working. It is reported, and never changed."""

    at: tuple[str, ...]
    value: Any
