"""What `setup` writes for OpenCode. No AGENTS.md: it would keep OpenCode from reading a CLAUDE.md."""

import json
from pathlib import Path

from ..common import guidance
from ..common.setup_items import Commands, HookFile, JsonEntry, SetupItem
from ..contract import AgentSetup, Payload, Places

_PLUGIN = Path(__file__).with_name("plugin.js")


class OpenCodeSetup(AgentSetup):
    programs = ("opencode",)

    def describe(self, places: Places, commands: Commands) -> list[SetupItem]:
        folder, settings = places["folder"], places["folder"] / "opencode.json"  # merged with opencode.jsonc
        plugin = _PLUGIN.read_text().replace('"HOOK_COMMAND"', json.dumps(commands.hook))
        server = {"type": "local", "command": commands.mcp, "environment": commands.mcp_env}
        return [
            HookFile(what="plugin", file=folder / "plugins" / "afterword.js", text=plugin),
            JsonEntry(what="MCP server", file=settings, at=("mcp", "afterword"), value=server),
            *guidance.skills(folder / "skills"),
        ]

    def probe(self, session: str, folder: str) -> tuple[str, Payload]:
        return "start", {"event": "start", "session": session, "folder": folder}
