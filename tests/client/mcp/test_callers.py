from ...support.mcp_server import serving


def last_memory(stack, project):
    with stack.client(project) as memory:
        return memory.list()[0]


def test_a_call_belongs_to_the_session_whose_hook_announced_it(stack, new_agent, project):
    first, second, elsewhere = new_agent(), new_agent(), new_agent(f"{project}x")
    second.prompt("Look into the slow build")
    first.call("remember", text=f"The staging database {project}db is called heron")
    saved = last_memory(stack, project)
    assert (saved.session, saved.agent) == (first.id, "claude-code")
    assert "heron" in second.call("search", query="staging database")
    assert "heron" not in elsewhere.call("search", query="staging database")
    assert f'heron" (in {project})' in elsewhere.call("search", query=f"{project}db", all_projects=True)


def test_with_no_hook_other_signs_of_the_session_are_used(stack, session, project, tmp_path):
    variables = {"CLAUDE_PROJECT_DIR": str(tmp_path / project), "CLAUDE_CODE_SESSION_ID": "at-start"}
    with serving(stack, tmp_path, **variables) as server:

        def saved_by(text, meta=None):
            server.call("remember", text=text, meta=meta)
            return last_memory(stack, project).session

        assert saved_by("The queue is called ibis") == "at-start"
        stack.hook(session.prompt("Carry on with the importer"))
        stack.settle()
        assert saved_by("Invoices are rounded up", {"claudecode/toolUseId": "unannounced"}) == session.id
        assert saved_by("Fonts come from a CDN", {"x-codex-turn-metadata": {"session_id": "t-1"}}) == "t-1"


def test_the_environment_names_the_project_and_the_session(stack, project, tmp_path):
    with serving(stack, tmp_path, AFTERWORD_PROJECT=project, COPILOT_AGENT_SESSION_ID="c-1") as server:
        server.call("remember", text="The queue is called ibis")
    saved = last_memory(stack, project)
    assert (saved.agent, saved.session) == ("copilot", "c-1")
