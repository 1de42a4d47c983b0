"""The command that an agent runs to get its memory tools."""

import gc
import sys

from ..mcp.handshake import decline_discovery


def mcp() -> None:
    """Serve the memory tools to an agent, by MCP on standard input and output."""
    requests = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    decline_discovery(requests, sys.stdout)
    gc.disable()  # loading the SDK makes many objects and no garbage
    from ..mcp.server import ToolServer

    server = ToolServer()
    gc.freeze()
    gc.enable()
    server.serve(requests)
