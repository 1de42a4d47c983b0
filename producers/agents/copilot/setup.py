"""What `setup` writes for GitHub Copilot CLI."""

import json
import shutil
from pathlib import Path

from ..common import guidance
from ..common.setup_items import Commands, HookFile, JsonEntry, Obstacle, SetupItem
from ..contract import AgentSetup, Places
from .agent import HOOKS


class CopilotSetup(AgentSetup):
    def is_installed(self, places: Places) -> bool:
        program = shutil.which("copilot")  # other products have this name too
        return places["folder"].exists() or bool(program and "@github" in Path(program).resolve().parts)

    def describe(self, places: Places, commands: Commands) -> list[SetupItem]:
        folder, servers = places["folder"], places["folder"] / "mcp-config.json"
        handler = {"type": "command", "bash": commands.hook, "timeoutSec": commands.hook_seconds}
        hooks = json.dumps({"version": 1, "hooks": {event: [handler] for event in HOOKS}}, indent=2)
        server = {"type": "local"} | commands.mcp_server | {"tools": ["*"]}
        return [
            HookFile(what="hooks", file=folder / "hooks" / "afterword.json", text=hooks),
            Obstacle(what="hooks", file=folder / "settings.json", at=("disableAllHooks",), value=True),
            JsonEntry(what="MCP server", file=servers, at=("mcpServers", "afterword"), value=server),
            *guidance.skills(folder / "skills"),
            guidance.instructions(folder / "copilot-instructions.md"),
        ]
