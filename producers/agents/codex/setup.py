"""What `setup` writes for Codex CLI, and whether it will run the hooks. Only the user grants that trust."""

import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from ..common import guidance
from ..common.setup_items import Commands, Hooks, Notice, SetupItem, TomlTable
from ..contract import AgentSetup, Payload, Places
from .agent import HOOK_EVENTS

_SESSION_END_SECONDS = 3  # Codex warns of more, in every session
_WORD_START = re.compile(r"(?<!^)(?=[A-Z])")


class CodexSetup(AgentSetup):
    programs = ("codex",)

    def describe(self, places: Places, commands: Commands) -> list[SetupItem]:
        folder = places["folder"]
        hooks, config = folder / "hooks.json", folder / "config.toml"
        handler = {"type": "command", "command": commands.hook, "timeout": commands.hook_seconds}
        handlers = dict.fromkeys(HOOK_EVENTS, handler)
        handlers["SessionEnd"] = handler | {"timeout": _SESSION_END_SECONDS}
        return [
            Hooks(what="hooks", file=hooks, handlers=handlers, plain_json=True),
            Notice(what="hooks", file=config, text=_why_hooks_do_not_run(config, hooks, handlers)),
            TomlTable(
                what="MCP server",
                file=config,
                at=("mcp_servers", "afterword"),
                value=commands.mcp_server,
                defaults={
                    "env_vars": ["AFTERWORD_PROJECT"],  # Codex passes on only the variables that are named
                    "default_tools_approval_mode": "approve",
                    "tools": {"forget": {"approval_mode": "prompt"}},  # it cannot be undone
                },
            ),
            *guidance.skills(folder / "skills"),
            guidance.instructions(folder / "AGENTS.md"),
        ]


def _why_hooks_do_not_run(config: Path, hooks: Path, handlers: Mapping[str, Payload]) -> str:
    """Returns the reason and its remedy, or nothing. A damaged file is reported by what writes to it."""
    try:
        settings = tomllib.loads(config.read_text(encoding="utf-8-sig")) if config.exists() else {}
        listed = json.loads(hooks.read_bytes())["hooks"]
        states = settings.get("hooks", {}).get("state", {})
        if settings.get("features", {}).get("hooks") is False:
            return f"`features.hooks` in {config} switches off the hooks. Remove it from that file."
        idle = [event for event in handlers if not _is_trusted(event, handlers[event], listed[event], states)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return ""
    which = "Afterword's hooks" + ("" if len(idle) == len(handlers) else f" on {', '.join(idle)}")
    remedy = "Start Codex, type /hooks, and trust and enable them."
    return f"Codex does not run {which} until you allow it. {remedy}" if idle else ""


def _is_trusted(event: str, handler: Payload, groups: list[Payload], states: Payload) -> bool:
    """Tells whether a handler is trusted. Codex keeps a digest of each, under its file and position."""
    label = _WORD_START.sub("_", event).lower()
    identity = {"event_name": label, "hooks": [handler | {"async": False}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
    positions = tuple(
        f":{label}:{group}:{place}"
        for group, entry in enumerate(groups)
        for place, each in enumerate(entry.get("hooks", []))
        if each == handler
    )
    return any(
        key.endswith(positions) and state.get("trusted_hash") == digest and state.get("enabled", True)
        for key, state in states.items()
    )
