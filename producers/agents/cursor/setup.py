"""What `setup` writes for Cursor."""

from ..common import guidance
from ..common.setup_items import Commands, Hooks, JsonDefault, JsonEntry, SetupItem
from ..contract import WORKSPACE_VARIABLE, AgentSetup, Payload, Places
from .agent import HOOKS


class CursorSetup(AgentSetup):
    programs = ("cursor", "cursor-agent")

    def describe(self, places: Places, commands: Commands) -> list[SetupItem]:
        hooks, servers = places["folder"] / "hooks.json", places["folder"] / "mcp.json"
        handler = {"command": commands.hook, "timeout": commands.hook_seconds}
        server = {"type": "stdio"} | commands.mcp_server
        # Cursor starts a user-level MCP server in the home folder.
        server["env"] = commands.mcp_env | {WORKSPACE_VARIABLE: "${workspaceFolder}"}
        return [
            JsonDefault(what="hooks", file=hooks, at=("version",), value=1),
            Hooks(what="hooks", file=hooks, handlers=dict.fromkeys(HOOKS, handler), grouped=False),
            JsonEntry(what="MCP server", file=servers, at=("mcpServers", "afterword"), value=server),
            *guidance.skills(places["folder"] / "skills"),
        ]

    def probe(self, session: str, folder: str) -> tuple[str, Payload]:
        event = "sessionStart"
        return event, {"hook_event_name": event, "conversation_id": session, "workspace_roots": [folder]}
