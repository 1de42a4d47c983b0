"""What `setup` writes for Claude Code."""

import os
from functools import partial
from pathlib import Path

from ..common import guidance
from ..common.setup_items import MARK, Commands, Hooks, JsonEntry, JsonListItem, Notice, Obstacle, SetupItem
from ..contract import AgentSetup, Places
from .agent import AGENT, HOOK_EVENTS
from .plugin import TOOL_PREFIX, plugin_items, server_entry
from .settings import has_plugin, why_hooks_do_not_run


class ClaudeSetup(AgentSetup):
    programs = ("claude",)

    def places(self, folder: Path) -> Places:
        beside = folder if os.environ.get(AGENT.config_variable) else Path.home()
        return {"folder": folder, "state": beside / ".claude.json"}

    def describe(self, places: Places, commands: Commands) -> list[SetupItem]:
        folder, settings = places["folder"], places["folder"] / "settings.json"
        handler = {"type": "command", "command": commands.hook, "timeout": commands.hook_seconds}
        server = {"type": "stdio"} | server_entry(commands)
        return [
            Hooks(what="hooks", file=settings, handlers=dict.fromkeys(HOOK_EVENTS, handler), plain_json=True),
            *_hindrances(settings, why_hooks_do_not_run(folder, MARK)),
            *_permissions(settings, "mcp__afterword"),
            JsonEntry(
                what="MCP server",
                file=places["state"],
                at=("mcpServers", "afterword"),
                value=server | {"alwaysLoad": True},  # or the model sees only the tools' names
                volatile=True,
                plain_json=True,
            ),
            *guidance.skills(folder / "skills"),
            guidance.instructions(folder / "CLAUDE.md"),
        ]

    def has_plugin(self, places: Places) -> bool:
        return has_plugin(places["folder"])

    def describe_for_plugin(self, places: Places, commands: Commands) -> list[SetupItem]:
        folder, settings = places["folder"], places["folder"] / "settings.json"
        return [
            *plugin_items(folder, commands),
            *_hindrances(settings, why_hooks_do_not_run(folder, MARK, of_plugin=True)),
            *_permissions(settings, TOOL_PREFIX),
        ]


def _hindrances(settings: Path, policy: str) -> list[SetupItem]:
    return [
        Obstacle(what="hooks", file=settings, at=("disableAllHooks",), value=True),
        Notice(what="hooks", file=settings, text=policy),
    ]


def _permissions(settings: Path, tools: str) -> list[SetupItem]:
    permission = partial(JsonListItem, what="permissions", file=settings, plain_json=True)
    return [
        permission(at=("permissions", "allow"), value=tools),
        # `ask` wins over `allow`, and forgetting cannot be undone.
        permission(at=("permissions", "ask"), value=f"{tools}__forget"),
    ]
