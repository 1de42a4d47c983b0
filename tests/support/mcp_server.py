"""The MCP server as a client drives it."""

import re
import uuid
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from .agent import Agent
from .harness import AFTERWORD, DEADLINE_SECONDS


class Server:
    """`afterword mcp`, driven by the SDK's own client."""

    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools)

    def call(self, name, *, meta=None, fails=False, **arguments):
        result = self._portal.call(partial(self.client.call_tool, name, arguments, meta=meta))
        [content] = result.content
        assert bool(result.is_error) == fails, content.text
        assert result.structured_content is None
        return content.text


class ToolUser(Agent):
    """A Claude Code session that calls the tools, each announced by its hook."""

    def __init__(self, server, *where):
        super().__init__(*where)
        self._server = server
        self.start()
        self.stack.settle()

    def call(self, name, **arguments):
        ref = f"toolu_{uuid.uuid4().hex[:8]}"
        self.event("PreToolUse", tool_name=f"mcp__afterword__{name}", tool_input={}, tool_use_id=ref)
        return self._server.call(name, meta={"claudecode/toolUseId": ref}, **arguments)

    def make(self, name, **arguments):
        """The id of what the call made."""
        return re.search(r"(?:as|Started) (\w{12})\.", self.call(name, **arguments))[1]


@contextmanager
def serving(stack, folder, mode="auto", **env):
    command = StdioServerParameters(command=str(AFTERWORD), args=["mcp"], env=stack.env | env, cwd=folder)
    client = Client(command, mode=mode, read_timeout_seconds=DEADLINE_SECONDS)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Server(portal, client)
