import json

import pytest

from ...support.claude_session import ClaudeSession, play_everything
from ...support.harness import wait_for

LOG = "\n".join(f"step {number} went well" for number in range(5_000))


def send(stack, *payloads):
    for payload in payloads:
        stack.hook(payload)
    stack.settle()


def test_a_word_only_in_the_middle_of_a_long_output_is_found(stack, session, project):
    send(stack, session.bash("make", f"{LOG}\nquokka\n{LOG}"))
    assert len(stack.found(project, "quokka")) == 1


def test_an_error_on_the_last_line_of_a_long_log_is_found_and_shown(stack, session, project):
    send(stack, session.bash("make", error=f"{LOG}\nFATAL: wombat overflow"))
    [text] = stack.found(project, "wombat")
    assert text.endswith("FATAL: wombat overflow")


def test_an_edit_is_found_by_its_files_name(stack, session, project):
    send(stack, session.edit("src/billing.py"))
    assert stack.found(project, "billing.py") == ["Edit src/billing.py\n-a - b\n+a + b"]


def test_the_two_thousandth_event_of_a_session_is_found(stack, session, project):
    for number in range(1_999):
        session.bash(f"cat part{number}.py", "pass")
    session.remark("The numbat is last")
    session.write()
    send(stack, session.hook("Stop"))
    assert len(stack.observations(project)) == 2_000
    assert stack.found(project, "numbat") == ["The numbat is last"]


def test_a_failure_and_the_pass_after_it_are_both_kept(stack, session, project):
    send(stack, session.bash("pytest", error="1 failed"), *(session.bash("pytest", "ok") for _ in range(2)))
    kept = [(each.outcome, each.count) for each in stack.observations(project)]
    assert kept == [("failure", 1), ("success", 2)]


@pytest.mark.parametrize("order", ["hooks catch-up import", "import hooks catch-up", "catch-up hooks import"])
def test_a_session_seen_by_every_route_is_stored_once(stack, session, project, order):
    expected = play_everything(session)
    for route in order.split():
        if route == "hooks":
            send(stack, *session.payloads)
        elif route == "import":
            stack.cli("import", session.write())
        else:
            session.write()
            send(stack, session.payloads[-1])
    assert sorted(stack.texts(project)) == expected
    assert {each.count for each in stack.observations(project)} == {1}


def test_the_end_of_each_turn_adds_what_only_the_transcript_holds(stack, session, project):
    for turn in ("one", "two"):
        send(stack, session.prompt("yes"))
        session.remark(f"Remark {turn}")
        stop = session.reply("Done.")
        session.write()
        send(stack, stop)
    assert sorted(stack.texts(project)) == ["Done.", "Done.", "Remark one", "Remark two", "yes", "yes"]


def test_a_row_that_was_half_written_is_read_once_it_is_whole(stack, session, project):
    session.edit("a.py", error="String not found")
    whole = session.write().read_bytes()
    for content in (whole[:-40], whole):
        session.transcript.write_bytes(content)
        send(stack, session.hook("Stop"))
    assert stack.texts(project) == ["Edit a.py\n-a - b\n+a + b\nString not found"]


@pytest.mark.parametrize("path", ["/", ".", "/" + "x" * 300 + "/s.jsonl"], ids=["root", "dot", "too long"])
def test_a_transcript_that_cannot_be_read_blocks_nothing(stack, session, project, path):
    intake = stack.processes("intake")
    send(stack, session.reply("Done.") | {"transcript_path": path})
    assert (stack.texts(project), stack.processes("intake")) == (["Done."], intake)


def test_a_bad_event_is_set_aside_and_blocks_nothing(stack, session, project):
    before = stack.status().set_aside
    bad = (b'{"cut', session.prompt("x") | {"prompt": 7}, b"x" * 50_000_000)
    send(stack, *bad, session.prompt("Still here"))
    status = stack.status()
    assert (status.set_aside - before, status.healthy) == (3, True)
    assert stack.texts(project) == ["Still here"]


def test_an_event_that_the_store_refuses_is_set_aside_alone(stack, session, project):
    before = stack.status().set_aside
    stack.hook(session.prompt("Lost"), project="x" * 200)
    send(stack, session.prompt("Kept"))
    assert (stack.status().set_aside - before, stack.texts(project)) == (1, ["Kept"])


def test_a_lone_surrogate_does_not_cost_the_event(stack, session, project):
    send(stack, session.prompt("dugong \ud83d é"))
    assert len(stack.found(project, "dugong")) == 1


def test_an_event_of_several_megabytes_is_stored(stack, session, project):
    send(stack, session.bash("make", f"{LOG}\n" * 20 + "axolotl"))
    assert len(stack.found(project, "axolotl")) == 1


def test_a_damaged_spool_file_is_set_aside(stack):
    before = stack.status().set_aside
    (stack.home.spool / "damaged.json").write_text('{"format": 1, "ite')
    wait_for(lambda: stack.status().set_aside > before)
    assert stack.status().last_set_aside == "a spool file is damaged"


def test_the_agents_project_folder_wins_over_its_current_one(stack, session, project, tmp_path):
    stack.hook(session.prompt("Hi") | {"cwd": str(tmp_path)}, env={"CLAUDE_PROJECT_DIR": str(session.folder)})
    assert stack.texts(project) == ["Hi"]


def test_the_project_variable_wins_over_the_folder_for_catch_up_too(stack, session, project):
    session.remark("Reading first.")
    stop = session.reply("Done.")
    session.write()
    stack.hook(stop, project=f"{project}-named")
    assert (stack.texts(f"{project}-named"), stack.texts(project)) == (["Reading first.", "Done."], [])


def test_with_only_required_arguments_two_folders_of_one_name_stay_apart(stack, project, tmp_path):
    folders = {parent: tmp_path / parent / project for parent in "ab"}
    for parent, folder in folders.items():
        folder.mkdir(parents=True)
        send(stack, ClaudeSession(folder).prompt(f"tapir prompt {parent}"))
        stack.cli("remember", f"tapir note {parent}", cwd=folder)
    for parent, folder in folders.items():
        found = {hit["text"] for hit in stack.json("search", "tapir", cwd=folder)}
        assert found == {f"tapir prompt {parent}", f"tapir note {parent}"}


def test_a_forgotten_event_does_not_return_by_catch_up_or_import(stack, session, project, memory):
    send(stack, session.prompt("The gharial plan"), session.bash("ls", "gharial.py"))
    for observation in stack.observations(project):
        memory.forget(observation.id)
    session.write()
    send(stack, session.hook("Stop"))
    assert stack.json("import", session.transcript)["forgotten"] == 2
    assert (stack.texts(project), memory.search("gharial", 1)) == ([], [])


def test_the_command_that_setup_writes_makes_events_searchable(stack, session, project, tmp_path):
    stack.cli("setup", env={"CLAUDE_CONFIG_DIR": str(tmp_path)})
    hooks = json.loads((tmp_path / "settings.json").read_text())["hooks"]
    expected = play_everything(session)
    for payload in session.payloads:
        [group] = hooks[payload["hook_event_name"]]
        stack.hook(payload, command=group["hooks"][0]["command"], env={"AFTERWORD_HOME": ""})
    assert sorted(stack.texts(project)) == expected
    assert stack.found(project, "refund")[0] == "/review the refund path"
