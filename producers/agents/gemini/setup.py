"""What `setup` writes for Gemini CLI."""

from ..common import guidance
from ..common.setup_items import MARK, Commands, Hooks, JsonEntry, Obstacle, OwnFile, SetupItem
from ..contract import AgentSetup, Places
from .agent import HOOK_EVENTS

# `trust` in the server's entry would allow `forget` too, which cannot be undone.
_POLICY = f"""\
# {MARK}
[[rule]]
mcpName = "afterword"
toolName = "*"
decision = "allow"
priority = 10

[[rule]]
mcpName = "afterword"
toolName = "forget"
decision = "ask_user"
priority = 11
"""


class GeminiSetup(AgentSetup):
    programs = ("gemini",)

    def is_installed(self, places: Places) -> bool:
        # The folder alone does not tell, since Antigravity uses it too.
        return super().is_installed({"settings": places["folder"] / "settings.json"})

    def describe(self, places: Places, commands: Commands) -> list[SetupItem]:
        folder, settings = places["folder"], places["folder"] / "settings.json"
        timeout = commands.hook_seconds * 1000  # in milliseconds
        server = commands.mcp_server
        handler = {"name": "afterword", "type": "command", "command": commands.hook, "timeout": timeout}
        return [
            Hooks(what="hooks", file=settings, handlers=dict.fromkeys(HOOK_EVENTS, handler)),
            Obstacle(what="hooks", file=settings, at=("hooksConfig", "enabled"), value=False),
            Obstacle(what="hooks", file=settings, at=("hooksConfig", "disabled"), value=["afterword"]),
            JsonEntry(what="MCP server", file=settings, at=("mcpServers", "afterword"), value=server),
            OwnFile(what="permissions", file=folder / "policies" / "afterword.toml", text=_POLICY),
            *guidance.skills(folder / "skills"),
            guidance.instructions(folder / "GEMINI.md"),
        ]
