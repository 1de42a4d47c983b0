"""The command that an agent runs to get its memory tools."""

import gc


def mcp() -> None:
    """Serve the memory tools to an agent, by MCP on standard input and output."""
    gc.disable()  # loading the SDK makes many objects and no garbage
    from ..mcp.server import Server

    server = Server()
    gc.freeze()
    gc.enable()
    server.run()
