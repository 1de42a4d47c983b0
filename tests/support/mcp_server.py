"""The MCP server as a client drives it."""

import os
import re
import uuid
from contextlib import chdir, contextmanager, nullcontext
from functools import partial
from unittest.mock import patch

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from afterword.client import transport
from afterword.client.mcp import calling
from afterword.client.mcp.server import ToolServer

from .agent import Agent
from .commands import AFTERWORD
from .harness import DEADLINE_SECONDS
from .in_process import InProcessStack


class Server:
    """`afterword mcp`, driven by the SDK's own client."""

    def __init__(self, portal, client, surroundings):
        self._portal, self.client, self._surroundings = portal, client, surroundings

    def tools(self):
        return self._portal.call(self.client.list_tools)

    def call(self, name, *, meta=None, fails=False, **arguments):
        with self._surroundings():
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

    def call(self, name, *, subagent=None, **arguments):
        ref = f"toolu_{uuid.uuid4().hex[:8]}"
        whose = {"agent_id": subagent} if subagent else {}
        self.event("PreToolUse", tool_name=f"mcp__afterword__{name}", tool_input={}, tool_use_id=ref, **whose)
        return self._server.call(name, meta={"claudecode/toolUseId": ref}, **arguments)

    def make(self, name, **arguments):
        """The id of what the call made."""
        return re.search(r"(?:as|Started) (\w{12})\.", self.call(name, **arguments))[1]


@contextmanager
def serving(stack, folder, mode="auto", **env):
    """Starts the server as a client would, or for an in-process stack runs it in this process."""
    if isinstance(stack, InProcessStack):
        server, surroundings = ToolServer(), partial(_as_if_started_in, folder, stack.env | env)
    else:
        server = StdioServerParameters(command=str(AFTERWORD), args=["mcp"], env=stack.env | env, cwd=folder)
        surroundings = nullcontext
    client = Client(server, mode=mode, read_timeout_seconds=DEADLINE_SECONDS)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Server(portal, client, surroundings)


@contextmanager
def _as_if_started_in(folder, env):
    uncached = patch.object(calling, "transport", transport.open_transport)
    with patch.dict(os.environ, env, clear=True), chdir(folder), uncached:
        yield
