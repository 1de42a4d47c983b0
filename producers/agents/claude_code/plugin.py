"""What `setup` writes for Claude Code's plugin, which brings the hooks and the MCP server's entry itself.

The plugin's scripts, in ops/plugin, find the installation through the two launchers that are described here.
"""

import shlex
from pathlib import Path

from ..common.setup_items import MARK, Commands, HookScript, Notice, OwnFile, SetupItem
from ..contract import Payload
from .settings import has_plugin

TOOL_PREFIX = "mcp__plugin_afterword_afterword"
_NO_PLUGIN = (
    "Claude Code has no enabled plugin called afterword, so nothing is captured. "
    "Install that, or run `afterword setup`, which needs none."
)


def server_entry(commands: Commands) -> Payload:
    """Returns an MCP server's entry with the same command and arguments as the plugin's.

    The client then leaves out the plugin's as a duplicate. It does not compare their variables.
    """
    return {
        "command": "/bin/sh",
        "args": ["-c", 'eval "exec $AFTERWORD_MCP_COMMAND"'],
        "env": commands.mcp_env | {"AFTERWORD_MCP_COMMAND": shlex.join(commands.mcp)},
    }


def plugin_items(folder: Path, commands: Commands) -> list[SetupItem]:
    if_installed = f"# {MARK}\ntest -x {shlex.quote(commands.mcp[0])} &&\n"
    variables = " ".join(f"{name}={shlex.quote(value)}" for name, value in commands.mcp_env.items())
    return [
        HookScript(
            what="the plugin's hook",
            file=folder / "afterword" / "hook.sh",
            text=f"{if_installed}{commands.hook}\n",
        ),
        OwnFile(
            what="the plugin's MCP server",
            file=folder / "afterword" / "mcp.sh",
            text=f"{if_installed}export {variables} && exec {shlex.join(commands.mcp)}\n",
        ),
        Notice(what="plugin", file=folder / "settings.json", text="" if has_plugin(folder) else _NO_PLUGIN),
    ]
