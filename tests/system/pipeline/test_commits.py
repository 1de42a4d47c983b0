"""Commits on a real stack: read in the background, waited for, backed up and scrubbed again."""

import time

from ...support.histories import Checkout


def test_drain_waits_for_the_commits_of_a_start_and_of_a_turn(stack, project, memory, tmp_path):
    checkout = Checkout(stack, project, tmp_path / project)
    checkout.commit("Cap the postage\n\nThe carrier refuses more.", "postage.py")
    (agent := checkout.agent()).start()
    stack.cli("drain")
    assert [hit.title for hit in memory.search("shipping fee", mode="vector")] == ["Cap the postage"]
    checkout.commit("Round to cents", "postage.py", at=time.time())
    agent.bash('git commit -qam "Round to cents"')
    agent.end()
    assert checkout.makers() == {"Round to cents": agent.id, "Cap the postage": None}


def test_commits_outlast_a_stop_a_restore_and_a_new_pattern(own_stack, tmp_path):
    checkout = Checkout(stack := own_stack().up(), "shop", tmp_path / "shop")
    checkout.commit("Close ACME-1234", "tickets/ACME-1234.md")
    checkout.git("mv", "tickets/ACME-1234.md", "done.md")
    checkout.commit("Tidy the narwhal away")
    checkout.git("checkout", "-b", "fix/ACME-1234")
    checkout.started().prompt("Where were we?")
    stack.settle()
    stack.cli("backup", tmp_path / "backup.db")
    stack.cli("forget", checkout.stored()[0].record.id, "--yes")
    checkout.commit("Go on after the backup", "a.py")
    checkout.started()
    stack.cli("restore", tmp_path / "backup.db")

    stack.cli("down")
    stack.home.settings_file.write_text('scrub_patterns = ["ACME-[0-9]+"]\n')
    checkout.agent().start()
    stack.up().drain()
    assert checkout.subjects() == ["Go on after the backup", "Close [REDACTED:custom]"]
    assert checkout.behind("tickets/[REDACTED:custom].md") == ["Close [REDACTED:custom]"]
    assert stack.files_holding("ACME-1234") == []
