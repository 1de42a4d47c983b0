"""What `remember` and `forget` tell the user, on a terminal and without one."""

import pytest

from ...support.scenes import RULE, fix_billing, texts

OLD, NEW = "Use port 8080 for the dev server", "Use port 9090 for the dev server"


def test_remember_tells_what_it_replaced_and_forget_what_is_back(stack, project, memory):
    old = memory.remember(OLD, triggers=["bash:npm run dev"], guard=True)
    told = stack.cli("remember", NEW, "--project", project).stdout
    assert f"It replaces {old.id}: {OLD}\n  It takes over the guard and triggers: bash:npm run dev" in told
    [new] = memory.list()
    assert stack.cli("forget", new.id).stdout == (
        f"Current again:\n  {old.id}  note, guard  {OLD}\nForgot {new.id} (1 memory).\n"
    )
    again = stack.json("remember", NEW, "--project", project)
    assert [(each["id"], each["text"]) for each in again["replaced"]] == [(old.id, OLD)]


@pytest.mark.parametrize(
    ("option", "typed", "goes"),
    [([], "n\n", False), ([], "y\n", True), (["--yes"], "", True), (["--dry-run"], "", False)],
    ids=["declined", "confirmed", "yes", "dry run"],
)
def test_a_terminal_is_shown_the_whole_cascade_first(learner, stack, memory, session, option, typed, goes):
    fix_billing(session).prompt(RULE)
    learner.watches(session)
    before = texts(memory.list())
    result = stack.cli("forget", "--session", session.id, *option, typed=typed, check=False)
    amounts = "2 memories, 6 observations and 1 episode."
    shown = result.stdout if "--dry-run" in option else result.stderr
    assert (f"This would forget {amounts}" in shown and RULE in shown) == (option != ["--yes"])
    assert result.stdout.endswith(f"Forgot {amounts}\n") == goes
    assert (texts(memory.list()), result.returncode) == ([] if goes else before, int(typed == "n\n"))
