"""Each commit is tied to the session that made it."""

import time

import pytest

from ...support.claude_session import ClaudeSession

COMMAND = 'git add -A && git commit -q -m "Cap the \\"heavy\\" postage"'
SUBJECT = 'Cap the "heavy" postage'


@pytest.fixture
def begun(checkout):
    checkout.commit("Start the shop", "a.py")
    return checkout


@pytest.mark.parametrize("commit_first", [False, True])
@pytest.mark.parametrize(
    ("command", "output"),
    [
        (COMMAND, ""),
        ("git commit -F message.txt", "[main {hash}] " + SUBJECT),
        ("git -C . commit --quiet --file message.txt", ""),
        (f"git commit -m \"$(cat <<'EOF'\n{SUBJECT}\n\nBecause.\nEOF\n)\"", ""),
    ],
)
def test_in_whichever_order_they_arrive(begun, command, output, commit_first):
    agent = begun.started()
    name = begun.commit(SUBJECT, "a.py", at=time.time())
    if commit_first:
        begun.imported()
    agent.bash(command, output.format(hash=name[:7]))
    agent.event("Stop")
    assert begun.makers() == {SUBJECT: agent.id, "Start the shop": None}


def test_a_session_that_only_looked_or_committed_something_else_did_not_make_it(begun):
    agent = begun.started()
    name = begun.commit(SUBJECT, "a.py", at=time.time())
    agent.bash("git log -1 && echo commit", f"commit {name}\n\n    {SUBJECT}")
    agent.bash('git commit -m "Tidy the cart"')
    agent.event("Stop")
    assert set(begun.makers().values()) == {None}


def test_two_sessions_at_once_each_get_their_own(begun):
    one, other = begun.started(), begun.started()
    begun.commit(SUBJECT, "a.py", at=time.time())
    begun.commit("Tidy the cart", "b.py", at=time.time())
    other.bash("git commit -qF message.txt")
    one.bash(COMMAND)
    one.event("Stop")
    assert begun.makers() == {SUBJECT: one.id, "Tidy the cart": other.id, "Start the shop": None}


@pytest.mark.parametrize("commit_first", [False, True])
def test_an_imported_transcript_is_tied_to_a_commit_that_was_rebased_since(
    begun, stack, tmp_path, commit_first
):
    session = ClaudeSession(begun.folder, tmp_path / "transcripts")
    session.bash("git commit -F message.txt", f"[side 1234abc] {SUBJECT}\n 1 file changed")
    begun.commit(
        SUBJECT, "a.py", at=time.time() - 700, GIT_COMMITTER_DATE=f"@{int(time.time()) + 9_000} +0000"
    )
    for path in [session.write(), begun.folder][:: -1 if commit_first else 1]:
        stack.cli("import", path, "--project", begun.project)
    assert begun.makers()[SUBJECT] == session.id


def test_forgetting_the_session_leaves_the_commit_without_it(begun, stack):
    agent = begun.started()
    begun.commit(SUBJECT, "a.py", at=time.time())
    agent.bash(COMMAND)
    agent.end()
    assert begun.makers()[SUBJECT] == agent.id
    stack.cli("forget", "--session", agent.id, "--yes")
    assert begun.makers() == {SUBJECT: None, "Start the shop": None}
    assert stack.rows("SELECT branch FROM sessions WHERE name = ?", agent.id) == [(None,)]
