"""Writes what each agent's file describes into that agent's configuration, and takes it out again."""

import shlex
import sys
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from ...config.home import Home
from ...config.wired import Wired, digest, read_wired, value_at, write_wired
from ...producers.agents.claude_code import hooks as claude_code
from ...producers.agents.common import guidance
from ...producers.agents.common.interface import (
    MARK,
    Commands,
    HookFile,
    Hooks,
    JsonEntry,
    Notice,
    Obstacle,
    Piece,
)
from ...producers.agents.registry import ADAPTERS
from ...shared.model.errors import AfterwordError, InvalidInput
from . import edits, json_hooks, json_pieces
from .edits import Edit
from .foreign_file import ChangedMeanwhile, ForeignFile
from .json_file import parse

AGENTS = tuple(ADAPTERS)
HOOK_SCRIPT = Path(__file__).resolve().parents[2] / "producers" / "hook.py"
HOOK_TIMEOUT_SECONDS = 5
ANY_EVENT = "*"
_WRITE_ATTEMPTS = 5

Planner = Callable[[Sequence[Piece], Set[str]], Edit]


@dataclass(frozen=True, kw_only=True)
class Change:
    agent: str
    file: Path
    what: str
    backup: Path | None


def hook_command(agent: str, home: Home) -> str:
    """The shell command that the agent runs for every event."""
    _require_known(agent)
    # The interpreter's symlink stays unresolved: only that path leads back to the virtual environment.
    call = [sys.executable, "-I", "-S", str(HOOK_SCRIPT), agent, str(home.root.absolute())]
    # Python exits 2 when the script is gone, and an agent reads 2 as "block". It must all be one simple
    # command: Cursor appends the payload as a here-document, which after a comment would run as code.
    return shlex.join(["/bin/sh", "-c", '"$@" 2>/dev/null || true', MARK, *call])


def commands(agent: str, home: Home) -> Commands:
    return Commands(
        hook=hook_command(agent, home),
        hook_seconds=HOOK_TIMEOUT_SECONDS,
        # It starts in the user's project, whose modules and PYTHONPATH must not shadow ours.
        mcp=[sys.executable, "-E", "-P", "-m", "afterword.client.cli", "mcp"],
        mcp_env={"AFTERWORD_HOME": str(home.root.absolute())},
    )


def here(agent: str, home: Home) -> Wired:
    """The agent in the folders that this environment gives it, with its record if it has one."""
    _require_known(agent)
    places = {name: str(path.absolute()) for name, path in ADAPTERS[agent].places().items()}
    fresh = Wired(agent=agent, places=places)
    return next((each for each in read_wired(home) if _same(each, fresh)), fresh)


def installed_agents() -> list[str]:
    found = [name for name, agent in ADAPTERS.items() if agent.is_installed(agent.places())]
    return found or [claude_code.AGENT]


def known_targets(home: Home) -> list[Wired]:
    """Those on record, and those in this environment whose files bear the mark of any installation."""
    recorded = [each for each in read_wired(home) if each.agent in ADAPTERS]
    others = (target for agent in AGENTS if (target := here(agent, home)) not in recorded)
    return recorded + [target for target in others if _is_marked(target, home)]


def pieces_of(target: Wired, home: Home) -> list[Piece]:
    places = {name: Path(path) for name, path in target.places.items()}
    return ADAPTERS[target.agent].pieces(places, commands(target.agent, home))


def wire(targets: Iterable[Wired], home: Home) -> list[Change]:
    """Leaves exactly one of each piece, in place of those of any earlier installation."""
    changes = []
    with lock(home):
        for target, files in _checked(targets, home, edits.adding):
            target = replace(target, python=sys.executable)
            try:
                for pieces in files:
                    changes += _apply(target, pieces, edits.adding)
            except BaseException:
                with suppress(OSError):  # a full disk fails here too, and must not hide the first error
                    note_as_seen(target, home)
                raise
            note_as_seen(target, home)
    return changes


def unwire(targets: Iterable[Wired], home: Home) -> list[Change]:
    """Removes every piece of ours, whichever installation wrote it."""
    changes = []
    with lock(home):
        for target, files in _checked(targets, home, edits.removing):
            for pieces in files:
                changes += _apply(target, pieces, edits.removing)
            write_wired(home, [each for each in read_wired(home) if not _same(each, target)])
    return changes


def drift(target: Wired, home: Home) -> list[str]:
    """What `wire` would put right, in words."""
    planned = (edits.adding(pieces, set(target.added)) for pieces in _by_file(target, home))
    return [f"{fault} in {edit.file.path}" for edit in planned for fault in edit.drift]


def obstacles(target: Wired, home: Home) -> list[str]:
    return [
        f"`{'.'.join(piece.at)}` in {piece.file} switches off the {piece.what}."
        for piece in pieces_of(target, home)
        if isinstance(piece, Obstacle)
        and value_at(parse(ForeignFile.read(piece.file)), piece.at) == piece.value
    ]


def notices(target: Wired, home: Home) -> list[str]:
    return [piece.text for piece in pieces_of(target, home) if isinstance(piece, Notice) and piece.text]


def configured_hooks(target: Wired, home: Home) -> dict[str, list[str]]:
    """Our commands for each event, as they stand. Those of a `HookFile` are under ANY_EVENT."""
    found: dict[str, list[str]] = {}
    for piece in pieces_of(target, home):
        if isinstance(piece, Hooks):
            events = json_pieces.read(ForeignFile.read(piece.file), [piece]).get("hooks", {})
            found |= {event: json_hooks.our_commands(events, event) for event in piece.handlers}
        elif isinstance(piece, HookFile):
            found[ANY_EVENT] = json_hooks.quoted_commands(ForeignFile.read(piece.file).raw)
    return found


def note_as_seen(target: Wired, home: Home) -> None:
    """Records the target with its files as they are now. The caller holds the lock."""
    watched: dict[Path, tuple[str, ...]] = {
        piece.file: piece.at if isinstance(piece, JsonEntry) and piece.volatile else ()
        for piece in pieces_of(target, home)
    }
    # An upgrade changes what should be written.
    for source in (ADAPTERS[target.agent].pieces, guidance.skills, commands):
        module = Path(source.__code__.co_filename)
        watched |= dict.fromkeys([module, *module.parent.glob(f"{module.stem}_plugin.*")], ())
    seen = replace(target, watched=[(str(file), list(at), digest(file, at)) for file, at in watched.items()])
    write_wired(home, [*(each for each in read_wired(home) if not _same(each, target)), seen])


def lock(home: Home) -> FileLock:
    """Re-entrant. It keeps a repair from undoing an `uninstall`."""
    home.create()
    return FileLock(home.run / "wiring.lock", mode=0o600, is_singleton=True)


def _require_known(agent: str) -> None:
    if agent not in AGENTS:
        raise InvalidInput(f"Unknown agent {agent!r}. Choose one of: {', '.join(AGENTS)}.")


def _same(one: Wired, other: Wired) -> bool:
    return (one.agent, one.places) == (other.agent, other.places)


def _is_marked(target: Wired, home: Home) -> bool:
    with suppress(AfterwordError):
        return any(MARK.encode() in ForeignFile.read(piece.file).raw for piece in pieces_of(target, home))
    return False


def _by_file(target: Wired, home: Home) -> list[list[Piece]]:
    files: dict[Path, list[Piece]] = {}
    for piece in pieces_of(target, home):
        if not isinstance(piece, Obstacle | Notice):
            files.setdefault(piece.file, []).append(piece)
    return list(files.values())


def _checked(targets: Iterable[Wired], home: Home, plan: Planner) -> list[tuple[Wired, list[list[Piece]]]]:
    """Plans every edit, so that one bad file is refused before any is changed."""
    work = [(target, _by_file(target, home)) for target in targets]
    for target, files in work:
        for pieces in files:
            if (edit := plan(pieces, set(target.added))).changes:
                edit.file.require_writable()
    return work


def _apply(
    target: Wired, pieces: list[Piece], plan: Planner, attempts: int = _WRITE_ATTEMPTS
) -> list[Change]:
    """Plans afresh, since a running agent writes these files too."""
    if not (edit := plan(pieces, set(target.added))).changes:
        return []
    try:
        backup = edit.apply()
    except ChangedMeanwhile:
        if attempts == 1:
            raise
        return _apply(target, pieces, plan, attempts - 1)
    target.added = sorted({*target.added, *edit.added})
    what = " and ".join(dict.fromkeys(piece.what for piece in pieces))
    return [Change(agent=target.agent, file=edit.file.path, what=what, backup=backup)]
