"""A slip of the keyboard is named, and hides no memory."""

import pytest


def test_a_memory_is_not_moved_to_a_project_that_does_not_exist(stack, memory, project):
    saved = memory.remember("Prices are cents")
    refused = stack.cli("edit", saved.id, "--project", f"{project}x", check=False)
    assert refused.returncode and f"No project is called {project}x" in refused.stderr
    assert memory.show(saved.id).project == project


@pytest.mark.parametrize("command", [("list",), ("search", "okapi", "--mode", "keyword")])
def test_general_memories_do_not_pass_for_those_of_a_mistyped_project(own_home, command):
    stack = own_home()
    stack.cli("remember", "The okapi is our mascot", "--scope", "general")
    shown = stack.cli(*command, "--project", "blgo")
    assert "note" in shown.stdout and "none is in the project blgo" in shown.stderr


@pytest.mark.parametrize("command", [("remember", "Use the mirror", "--expires"), ("search", "--since")])
def test_an_m_alone_is_refused_with_both_of_its_meanings(stack, project, command):
    assert "Write 30min or 30mo" in stack.cli(*command, "30m", "--project", project, check=False).stderr
