"""Adds Afterword's hooks to an agent's settings, and takes them out again."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..config.home import Home
from ..producers.claude_code import config_dir
from ..shared.errors import InvalidInput
from .json_file import JsonFile, JsonObject

AGENTS: tuple[str, ...] = ("claude-code",)
EVENTS = (
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
)
HOOK_SCRIPT = Path(__file__).resolve().parent.parent / "producers" / "hook.py"
HOOK_TIMEOUT_SECONDS = 5
# Ends every command of ours, wherever it was installed. Changing it would strand the hooks already written.
SIGNATURE = " # managed by afterword setup"


@dataclass(frozen=True, kw_only=True)
class Change:
    agent: str
    file: Path
    changed: bool
    backup: Path | None


def hook_command(agent: str, home: Home) -> str:
    """The shell command that the agent runs for every event."""
    _require_known(agent)
    # The interpreter's symlink stays unresolved: only that path leads back to the virtual environment.
    call = shlex.join([sys.executable, "-I", "-S", str(HOOK_SCRIPT), agent, str(home.root.absolute())])
    # Python exits 2 when the script is gone, and an agent reads 2 as "block".
    return f"{call} 2>/dev/null || true{SIGNATURE}"


def wire(agent: str, home: Home) -> Change:
    """Leave exactly one hook of ours on each event, replacing those of any earlier installation."""
    file = _read_settings(agent)
    wired = _with_ours(file.data, _hook(agent, home))
    if wired == file.data:
        return Change(agent=agent, file=file.path, changed=False, backup=None)
    return Change(agent=agent, file=file.path, changed=True, backup=file.replace(file.render(wired)))


def unwire(agent: str, home: Home) -> Change:
    """Remove every hook of ours, whichever installation wrote it."""
    file = _read_settings(agent)
    rest = _without_ours(file.data)
    if rest == file.data:
        return Change(agent=agent, file=file.path, changed=False, backup=None)
    # Unless the settings changed since setup, its backup also restores their hand-made layout.
    hook = _hook(agent, home)
    originals = (earlier.raw for earlier in file.earlier_versions() if _is_original(earlier.data, rest, hook))
    content = next(originals, file.render(rest))
    return Change(agent=agent, file=file.path, changed=True, backup=file.replace(content))


def is_wired(agent: str, home: Home) -> bool:
    """Whether the hooks are this installation's and this home's, so that `wire` would change nothing."""
    settings = _read_settings(agent).data
    return _with_ours(settings, _hook(agent, home)) == settings


def _require_known(agent: str) -> None:
    if agent not in AGENTS:
        raise InvalidInput(f"Unknown agent {agent!r}. Choose one of: {', '.join(AGENTS)}.")


def _read_settings(agent: str) -> JsonFile:
    _require_known(agent)
    file = JsonFile.read(config_dir().absolute() / "settings.json")
    if not _is_well_shaped(file.data):
        raise InvalidInput(
            f'"hooks" in {file.path} is not shaped like {{"EVENT": [{{"hooks": [...]}}]}}, '
            "so the file was left as it is. Correct it, then try again."
        )
    return file


def _is_well_shaped(settings: JsonObject) -> bool:
    events = settings.get("hooks", {})
    return isinstance(events, dict) and all(_is_group_list(events.get(event, [])) for event in EVENTS)


def _is_group_list(groups: Any) -> bool:
    return isinstance(groups, list) and all(
        isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups
    )


def _hook(agent: str, home: Home) -> JsonObject:
    return {"type": "command", "command": hook_command(agent, home), "timeout": HOOK_TIMEOUT_SECONDS}


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and str(hook.get("command")).endswith(SIGNATURE)


def _their_groups(groups: list[JsonObject]) -> list[JsonObject]:
    """The groups less our hooks, and less any group that held nothing else."""
    kept = []
    for group in groups:
        if not any(map(_is_ours, group.get("hooks", []))):
            kept.append(group)
        elif theirs := [hook for hook in group["hooks"] if not _is_ours(hook)]:
            kept.append(group | {"hooks": theirs})
    return kept


def _their_events(events: JsonObject) -> JsonObject:
    """The events less our hooks, and less any event that held nothing else."""
    kept = {}
    for event, groups in events.items():
        if not groups or not _is_group_list(groups):
            kept[event] = groups
        elif theirs := _their_groups(groups):
            kept[event] = theirs
    return kept


def _fires_once(groups: list[JsonObject], hook: JsonObject) -> bool:
    """Whether `hook` is our only one among the groups, and no matcher narrows it."""
    ours = [
        (group.get("matcher") or None, found)
        for group in groups
        for found in group.get("hooks", [])
        if _is_ours(found)
    ]
    return ours == [(None, hook)]


def _with_ours(settings: JsonObject, hook: JsonObject) -> JsonObject:
    before = settings.get("hooks", {})
    after = _their_events(before)
    for event in EVENTS:
        groups = before.get(event, [])
        after[event] = groups if _fires_once(groups, hook) else [*_their_groups(groups), {"hooks": [hook]}]
    in_original_order = {event: after[event] for event in before if event in after} | after
    return settings | {"hooks": in_original_order}


def _without_ours(settings: JsonObject) -> JsonObject:
    if not settings.get("hooks"):
        return settings
    if theirs := _their_events(settings["hooks"]):
        return settings | {"hooks": theirs}
    return {key: value for key, value in settings.items() if key != "hooks"}


def _is_original(earlier: JsonObject, rest: JsonObject, hook: JsonObject) -> bool:
    """Whether `earlier` has no hook of ours, and wiring then unwiring it would leave `rest`."""
    return (
        _is_well_shaped(earlier)
        and _without_ours(earlier) == earlier
        # As text, since `==` overlooks key order and takes true for 1.
        and json.dumps(_without_ours(_with_ours(earlier, hook))) == json.dumps(rest)
    )
