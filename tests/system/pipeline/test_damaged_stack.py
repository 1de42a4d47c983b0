"""A running stack whose store is damaged."""

import pytest

from ...support.harness import wait_for
from ...support.homes import overwrite_page, root_page
from ...support.mcp_server import serving
from ...support.site import site_of

REMEDY = "afterword salvage"


@pytest.mark.full
@pytest.mark.parametrize("tree", ["the first page", "records", "identities", "index_queue"])
def test_every_door_names_the_remedy_and_no_event_is_lost(own_stack, session, project, tree):
    stack = own_stack(AFTERWORD_PROJECT=project).up()
    stack.import_conversation(project, [f"Step {number}: " + "the heron waits " * 20 for number in range(40)])
    stack.cli("remember", "Otters ship on Monday")
    stack.drain()
    stack.cli("down")
    store = stack.home.database
    stack.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log would still hold the page
    overwrite_page(store, 1 if tree == "the first page" else root_page(store, tree))
    stack.cli("up", check=False)
    stack.hook(session.prompt("Rename the walrus module"), project)

    for command in ("backup", "doctor", "status"):
        done = stack.cli(command, check=False)
        assert done.returncode and REMEDY in done.stdout + done.stderr, command
    for command in ("export", "share", "search heron", "list", "remember Lynxes", "consolidate", "drain"):
        done = stack.cli(*command.split(), check=False, cwd=session.folder)
        assert not done.returncode or REMEDY in done.stdout + done.stderr, command
    with serving(stack, session.folder) as server:
        answer = server._portal.call(server.client.call_tool, "search", {"query": "heron"})
        assert not answer.is_error or REMEDY in answer.content[0].text
    if REMEDY not in stack.cli("ui", check=False).stderr:
        status, body = site_of(stack).call("GET", f"/api/search?query=heron&project={project}")
        assert status == 200 or REMEDY in str(body)
        stack.cli("ui", "--stop")

    assert "Saved" in stack.cli("salvage").stdout
    wait_for(lambda: stack.found(project, "walrus"))
    assert stack.found(project, "otters") and stack.rows("SELECT * FROM set_aside") == []
    stack.drain()
    assert stack.status().healthy and stack.json("backup")["records"] >= 42
