"""What `setup` writes for Claude Code."""

import os
from functools import partial
from pathlib import Path

from ..common import guidance
from ..common.setup_items import MARK, Commands, Hooks, JsonEntry, JsonListItem, Notice, Obstacle, SetupItem
from ..contract import AgentSetup, Places
from .agent import AGENT, HOOK_EVENTS
from .settings import why_hooks_do_not_run


class ClaudeSetup(AgentSetup):
    programs = ("claude",)

    def places(self, folder: Path) -> Places:
        beside = folder if os.environ.get(AGENT.config_variable) else Path.home()
        return {"folder": folder, "state": beside / ".claude.json"}

    def describe(self, places: Places, commands: Commands) -> list[SetupItem]:
        folder, settings = places["folder"], places["folder"] / "settings.json"
        handler = {"type": "command", "command": commands.hook, "timeout": commands.hook_seconds}
        server = {"type": "stdio"} | commands.mcp_server
        permission = partial(JsonListItem, what="permissions", file=settings)
        return [
            Hooks(what="hooks", file=settings, handlers=dict.fromkeys(HOOK_EVENTS, handler), plain_json=True),
            Obstacle(what="hooks", file=settings, at=("disableAllHooks",), value=True),
            Notice(what="hooks", file=settings, text=why_hooks_do_not_run(folder, MARK)),
            permission(at=("permissions", "allow"), value="mcp__afterword"),
            # `ask` wins over `allow`, and forgetting cannot be undone.
            permission(at=("permissions", "ask"), value="mcp__afterword__forget"),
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
