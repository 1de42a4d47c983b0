import pytest

from ...support.mcp_server import ToolUser, serving


@pytest.fixture(scope="package")
def server(stack, tmp_path_factory):
    """One server for all projects: a call is about the project of the session that makes it."""
    folder = tmp_path_factory.mktemp("server")
    with serving(stack, folder, CLAUDE_CODE_SESSION_ID="stale-session") as shared:
        yield shared


@pytest.fixture
def new_agent(server, stack, project, tmp_path):
    return lambda name=project: ToolUser(server, stack, name, tmp_path)
