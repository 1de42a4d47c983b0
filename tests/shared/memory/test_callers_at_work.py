from afterword.shared.memory.sessions import only_one_at_work
from afterword.shared.protocol.envelope import Caller

from ...support.claude_session import ClaudeSession


def test_a_client_with_no_workspace_is_matched_only_to_its_own_agents_one_live_project(store, tmp_path):
    first, second = ClaudeSession(tmp_path / "a"), ClaudeSession(tmp_path / "b")
    store.hook(first.prompt("Look at the queue"))
    assert only_one_at_work(store.db, "claude-code", None) == Caller(agent="claude-code", session=first.id)
    assert only_one_at_work(store.db, "some-editor", None) is None
    store.hook(second.prompt("Look at the cache"))
    assert only_one_at_work(store.db, "claude-code", None) is None
