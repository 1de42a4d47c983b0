"""Writes what each agent's package describes into that agent's configuration, and takes it out again."""

import inspect
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from ...config.home import Home
from ...config.wired import Wired, digest, read_wired, value_at, write_wired
from ...producers.agents.common import guidance
from ...producers.agents.common.setup_items import (
    MARK,
    Commands,
    HookFile,
    Hooks,
    HookScript,
    JsonEntry,
    Notice,
    Obstacle,
    SetupItem,
)
from ...producers.agents.contract import AgentSetup, Places
from ...producers.agents.registry import AGENTS
from ...shared.model.errors import AfterwordError, InvalidInput
from . import edits, json_hooks, json_items
from .edits import FileEdit
from .foreign_file import ChangedMeanwhile, ForeignFile
from .json_file import parse

HOOK_SCRIPT = Path(__file__).resolve().parents[2] / "producers" / "hook.py"
HOOK_TIMEOUT_SECONDS = 5
ANY_EVENT = "*"
_RUN_SCRIPT = '"$@" 2>/dev/null'
_RUN_MODULE = '"$1" -I -m afterword.producers.hook "$5" "$6" 2>/dev/null'
_WRITE_ATTEMPTS = 5

Planner = Callable[[Sequence[SetupItem], Set[str]], FileEdit]


@dataclass(frozen=True, kw_only=True)
class ChangedFile:
    agent: str
    file: Path
    what: str
    backup: Path | None


def setup_of(agent: str) -> AgentSetup:
    if agent not in AGENTS:
        raise InvalidInput(f"Unknown agent {agent!r}. Choose one of: {', '.join(AGENTS)}.")
    return AGENTS[agent].setup()


def hook_command(agent: str, home: Home) -> str:
    """Returns the shell command that the agent runs for every event."""
    setup_of(agent)  # it refuses an unknown one
    # The interpreter's symlink stays unresolved: only that path leads back to the virtual environment.
    call = [sys.executable, "-I", "-S", str(HOOK_SCRIPT), agent, str(home.root.absolute())]
    # A reinstallation on another Python moves the script. The slower module serves until the next repair.
    ways = [_RUN_SCRIPT, _RUN_MODULE] if "site-packages" in HOOK_SCRIPT.parts else [_RUN_SCRIPT]
    # Python exits 2 when the script is gone, and an agent reads 2 as "block". It must all be one simple
    # command: Cursor appends the payload as a here-document, which after a comment would run as code.
    return shlex.join(["/bin/sh", "-c", " || ".join([*ways, "true"]), MARK, *call])


def commands(agent: str, home: Home) -> Commands:
    return Commands(
        hook=hook_command(agent, home),
        hook_seconds=HOOK_TIMEOUT_SECONDS,
        # It starts in the user's project, whose modules and PYTHONPATH must not shadow ours.
        mcp=[sys.executable, "-E", "-P", "-m", "afterword.client.cli", "mcp"],
        mcp_env={"AFTERWORD_HOME": str(home.root.absolute())},
    )


def here(agent: str, home: Home) -> Wired:
    """Returns the agent in the folders that this environment gives it, with its record if it has one."""
    places = {name: str(path.absolute()) for name, path in _places_here(agent).items()}
    fresh = Wired(agent=agent, places=places)
    return next((each for each in read_wired(home) if _same(each, fresh)), fresh)


def for_plugin(target: Wired) -> Wired:
    """Returns the same agent and folders, to be given only what its plugin needs."""
    return target if target.for_plugin else Wired(agent=target.agent, places=target.places, for_plugin=True)


def in_full(target: Wired) -> Wired:
    """Returns the same agent and folders, to be given all that works without a plugin."""
    return Wired(agent=target.agent, places=target.places) if target.for_plugin else target


def has_plugin(target: Wired) -> bool:
    return setup_of(target.agent).has_plugin(_places_of(target))


def plugin_targets(home: Home) -> list[Wired]:
    """Returns the agents here that can have a plugin. One that was set up in full stays so."""
    known = known_targets(home)
    possible = (for_plugin(here(agent, home)) for agent in AGENTS)
    return [
        next((each for each in known if _same(each, target)), target)
        for target in possible
        if items_of(target, home)
    ]


def installed_agents() -> list[str]:
    """Returns the agents that are found here, or else the registry's first."""
    found = [name for name in AGENTS if setup_of(name).is_installed(_places_here(name))]
    return found or [next(iter(AGENTS))]


def known_targets(home: Home) -> list[Wired]:
    """Returns the agents on record, and those here whose files bear the mark of any installation."""
    recorded = [each for each in read_wired(home) if each.agent in AGENTS]
    others = (target for agent in AGENTS if (target := here(agent, home)) not in recorded)
    marked = ([each for each in (target, for_plugin(target)) if _is_marked(each, home)] for target in others)
    return recorded + [forms[0] for forms in marked if forms]


def items_of(target: Wired, home: Home) -> list[SetupItem]:
    setup = setup_of(target.agent)
    describe = setup.describe_for_plugin if target.for_plugin else setup.describe
    return describe(_places_of(target), commands(target.agent, home))


def wire(targets: Sequence[Wired], home: Home) -> list[ChangedFile]:
    """Leaves exactly one of each item, in place of those of any earlier installation."""
    changes = []
    with lock(home):
        _check(targets, home, edits.adding)
        for target in (replace(each, python=sys.executable) for each in targets):
            recorded = (each for each in read_wired(home) if _same(each, target))
            unwire([each for each in recorded if each.for_plugin != target.for_plugin], home)
            try:
                for items in _by_file(target, home):
                    changes += _apply(target, items, edits.adding)
            except BaseException:
                with suppress(OSError):  # a full disk fails here too, and must not hide the first error
                    note_as_seen(target, home)
                raise
            note_as_seen(target, home)
    return changes


def unwire(targets: Sequence[Wired], home: Home) -> list[ChangedFile]:
    """Removes every item of ours, whichever installation wrote it."""
    changes = []
    with lock(home):
        _check(targets, home, edits.removing)
        for target in targets:
            for items in _by_file(target, home):
                changes += _apply(target, items, edits.removing)
            write_wired(home, [each for each in read_wired(home) if not _same(each, target)])
    return changes


def drift(target: Wired, home: Home) -> list[str]:
    """Returns, in words, what `wire` would put right."""
    planned = (edits.adding(items, set(target.added)) for items in _by_file(target, home))
    return [f"{fault} in {edit.file.path}" for edit in planned for fault in edit.drift]


def obstacles(target: Wired, home: Home) -> list[str]:
    return [
        f"`{'.'.join(item.at)}` in {item.file} switches off the {item.what}."
        for item in items_of(target, home)
        if isinstance(item, Obstacle) and value_at(parse(ForeignFile.read(item.file)), item.at) == item.value
    ]


def notices(target: Wired, home: Home) -> list[str]:
    return [item.text for item in items_of(target, home) if isinstance(item, Notice) and item.text]


def configured_hooks(target: Wired, home: Home) -> dict[str, list[str]]:
    """Returns our commands that are configured for each event. Those for all are under ANY_EVENT."""
    found: dict[str, list[str]] = {}
    for item in items_of(target, home):
        if isinstance(item, Hooks):
            events = json_items.read(ForeignFile.read(item.file), [item]).get("hooks", {})
            found |= {event: json_hooks.our_commands(events, event) for event in item.handlers}
        elif isinstance(item, HookFile):
            found[ANY_EVENT] = json_hooks.quoted_commands(ForeignFile.read(item.file).raw)
        elif isinstance(item, HookScript) and (script := ForeignFile.read(item.file).raw):
            found[ANY_EVENT] = [script.decode(errors="replace").strip()]
    return found


def note_as_seen(target: Wired, home: Home) -> None:
    """Records the target with its files as they are now. The caller holds the lock."""
    watched: dict[Path, tuple[str, ...]] = {
        item.file: item.at if isinstance(item, JsonEntry) and item.volatile else ()
        for item in items_of(target, home)
    }
    # An upgrade changes what should be written.
    package = Path(inspect.getfile(type(AGENTS[target.agent]))).parent
    watched |= dict.fromkeys([*sorted(package.glob("*.*")), Path(guidance.__file__), Path(__file__)], ())
    seen = replace(target, watched=[(str(file), list(at), digest(file, at)) for file, at in watched.items()])
    write_wired(home, [*(each for each in read_wired(home) if not _same(each, target)), seen])


def lock(home: Home) -> FileLock:
    """Returns the re-entrant lock that keeps a repair from undoing an `uninstall`."""
    home.create()
    return FileLock(home.run / "wiring.lock", mode=0o600, is_singleton=True)


def _places_here(agent: str) -> Places:
    return setup_of(agent).places(AGENTS[agent].folder())


def _places_of(target: Wired) -> Places:
    return {name: Path(path) for name, path in target.places.items()}


def _same(one: Wired, other: Wired) -> bool:
    return (one.agent, one.places) == (other.agent, other.places)


def _is_marked(target: Wired, home: Home) -> bool:
    with suppress(AfterwordError):
        return any(MARK.encode() in ForeignFile.read(item.file).raw for item in items_of(target, home))
    return False


def _by_file(target: Wired, home: Home) -> list[list[SetupItem]]:
    files: dict[Path, list[SetupItem]] = {}
    for item in items_of(target, home):
        if not isinstance(item, Obstacle | Notice):
            files.setdefault(item.file, []).append(item)
    return list(files.values())


def _check(targets: Iterable[Wired], home: Home, plan: Planner) -> None:
    """Plans every edit, so that one bad file is refused before any is changed."""
    for target in targets:
        for items in _by_file(target, home):
            if (edit := plan(items, set(target.added))).changes:
                edit.file.require_writable()


def _apply(
    target: Wired, items: list[SetupItem], plan: Planner, attempts: int = _WRITE_ATTEMPTS
) -> list[ChangedFile]:
    """Makes one file's edit. It plans afresh, since a running agent writes these files too."""
    if not (edit := plan(items, set(target.added))).changes:
        return []
    try:
        backup = edit.apply()
    except ChangedMeanwhile:
        if attempts == 1:
            raise
        return _apply(target, items, plan, attempts - 1)
    target.added = sorted({*target.added, *edit.added})
    what = " and ".join(dict.fromkeys(item.what for item in items))
    return [ChangedFile(agent=target.agent, file=edit.file.path, what=what, backup=backup)]
