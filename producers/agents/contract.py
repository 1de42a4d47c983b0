"""What an agent's package provides: an `Agent`, and through it the other classes here.

The hook loads every `Agent` when it spools, so that code may use only the standard library, and
imports its set-up, readers and notes only in the methods that return them.
"""

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...shared.model.events import Event
from ...shared.model.hook_calls import HookCall, HookReply

if TYPE_CHECKING:
    from ..reading.jsonl import OnDamage
    from ..reading.sqlite_files import Query
    from .common.setup_items import Commands, SetupItem

Payload = dict[str, Any]  # a JSON object in the agent's own format
SCRIPTED = "afterword:scripted"  # added to a payload, if its hook saw that a script runs Claude Code
Places = Mapping[str, Path]  # its folders and files, by name; "folder" holds the user's settings

WORKSPACE_VARIABLE = "AFTERWORD_WORKSPACE"  # tells the MCP server the folder that its client works in


@dataclass(frozen=True, kw_only=True)
class McpClues:
    """What tells the MCP server which session makes a call, and in which folder. All are optional."""

    call_id_key: str = ""  # in the call's `_meta`: the id that the pre-tool hook was given too
    announces_by_arguments: bool = False  # with no such id, that hook is matched by tool and arguments
    session_keys: tuple[tuple[str, ...], ...] = ()  # paths in `_meta` to the session's id, the best first
    session_variable: str = ""  # an environment variable with the session's id
    first_session_variable: str = ""  # the same, but it goes stale, so it is the last resort
    folder_variable: str = ""  # one with the session's folder, which outranks the client's MCP roots
    workspaces_variable: str = ""  # one with the open folders, separated by commas
    starts_in_place: bool = False  # it starts the server in the session's folder, even if that is `~`


class AgentSetup(ABC):
    """Describes the agent's configuration, for `setup`, `doctor`, repair and `uninstall`."""

    programs: tuple[str, ...] = ()  # any of these on PATH shows that the agent is installed

    def places(self, folder: Path) -> Places:
        """Returns where this environment has the agent's files. `setup` records that for later use."""
        return {"folder": folder}

    @abstractmethod
    def describe(self, places: Places, commands: "Commands") -> "list[SetupItem]":
        """Returns all that `setup` writes or checks. It changes nothing itself."""

    def has_plugin(self, places: Places) -> bool:
        """Tells whether the user has given the agent Afterword's plugin, if it is one that has such."""
        return False

    def describe_for_plugin(self, places: Places, commands: "Commands") -> "list[SetupItem]":
        """Returns what that plugin needs, which is written in place of all that `describe` returns."""
        return []

    def is_installed(self, places: Places) -> bool:
        import shutil  # it is slow to load, and the hook does not need it

        return any(place.exists() for place in places.values()) or any(map(shutil.which, self.programs))

    def probe(self, session: str, folder: str) -> tuple[str, Payload]:
        """Returns the event and the payload of a session's start, for `doctor` to send."""
        event = "SessionStart"
        return event, {"hook_event_name": event, "session_id": session, "cwd": folder, "source": "startup"}


class TranscriptReader(ABC):
    """Reads one of the agent's transcripts, for `import` and to catch up with a live session."""

    title: str  # as in "3 TITLE sessions"
    side_files: tuple[str, ...] = ()  # patterns of the JSON files beside transcripts that `import` ignores

    def __init__(self, path: Path, on_damage: "OnDamage") -> None:
        self.path, self.on_damage = path, on_damage
        self.resume_at = 0  # once `events` has ended: where a later read must start to lose nothing

    @abstractmethod
    def events(self, file: io.BufferedIOBase, start: int = 0) -> Iterator[Event]:
        """Yields the events of the rows after the byte offset `start`."""

    @staticmethod
    @abstractmethod
    def recognises(fields: Payload) -> bool:
        """Tells whether one of a file's first rows shows that it is this agent's transcript."""

    @staticmethod
    @abstractmethod
    def usual_files() -> tuple[Path, list[Path]]:
        """Returns the folder in which the agent keeps its transcripts, and those that are there."""

    @staticmethod
    def companions(path: Path) -> list[Path]:
        """Returns the session's other transcripts, such as its subagents' or its place in a database."""
        return []

    @staticmethod
    def holds_results(path: Path) -> bool:
        """Tells whether the session's calls can be restored, with their results."""
        return True

    @staticmethod
    def originals_first(paths: list[Path]) -> list[Path]:
        """Returns the transcripts so that none comes before one whose rows it repeats."""
        return paths


class DatabaseReader(ABC):
    """Reads the SQLite file that holds all of the agent's sessions, for `import` and to catch up.

    Where a transcript's path is asked for, `FILE/SESSION` names one of them.
    """

    title: str  # as in "3 TITLE sessions"

    def __init__(self, path: Path, query: "Query", on_damage: "OnDamage") -> None:
        self.path, self.query, self.on_damage = path, query, on_damage
        self.resume_at = 0  # once `events` has ended: where a later read of that session must start

    @abstractmethod
    def sessions(self) -> dict[str, float]:
        """Returns when each session was last active, by its id. A subagent's is a part of its caller's."""

    @abstractmethod
    def events(self, session: str, start: int = 0) -> Iterator[Event]:
        """Yields the session's finished events from `start` on, which is an earlier `resume_at`."""

    @staticmethod
    @abstractmethod
    def recognises(tables: set[str]) -> bool:
        """Tells whether a file with these tables is this agent's."""

    @staticmethod
    @abstractmethod
    def usual_files() -> tuple[Path, list[Path]]:
        """Returns the folder in which the agent keeps such files, and those that are there."""


class AgentNotes(ABC):
    """Finds the Markdown notes that the agent writes for itself, which `import` makes memories of."""

    @abstractmethod
    def is_note(self, file: Path) -> bool: ...

    @abstractmethod
    def folder_of(self, note: Path) -> str | None:
        """Returns the folder of the project that the note is about, or None if that cannot be found."""


class Agent(ABC):
    """One coding agent. Each `arrival` is an event that says only how and when the payload came."""

    name: str  # as in `--agent`, and as stored with its sessions
    title: str
    config_home: str  # the folder of the user's settings, or the one above `config_subfolder`
    config_variable = ""  # an environment variable that replaces `config_home`
    config_subfolder = ""
    instruction_files: tuple[str, ...] = ()  # the names of the files that it loads by itself
    instructions_folder = ""  # a folder in a repository that may hold them too
    mcp = McpClues()

    @abstractmethod
    def hook_events(self, payload: Payload, arrival: Event) -> Iterator[Event]:
        """Yields what to capture. Raises InvalidInput for a payload that makes no sense."""

    @abstractmethod
    def hook_call(self, payload: Payload, arrival: Event) -> HookCall | None:
        """Returns what the hook asks of the memory, or None if there is nothing to answer."""

    @abstractmethod
    def render(self, hook_call: HookCall, reply: HookReply) -> str:
        """Returns what the hook prints, for a reply that has a text, a notice or both."""

    @abstractmethod
    def setup(self) -> AgentSetup: ...

    def folder(self) -> Path:
        home = Path(os.environ.get(self.config_variable) or self.config_home)
        return home.expanduser() / self.config_subfolder

    def transcript_reader(self) -> type[TranscriptReader] | None:
        return None

    def database_reader(self) -> type[DatabaseReader] | None:
        return None

    def notes(self) -> AgentNotes | None:
        return None

    def sent(self, payload: Payload, hooks_of: str) -> bool:
        """Tells whether this agent sent a payload that came through the hooks of the agent named."""
        return False
