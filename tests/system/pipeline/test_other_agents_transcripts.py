import json
import time
import uuid

import pytest

from afterword.client.connection import connect
from afterword.shared.model.events import Event, EventKind, Route

from ...support.codex_session import CodexSession
from ...support.gemini_session import HEADER, message
from ...support.harness import wait_for, write_jsonl
from ...support.recorded_sessions import CLIENTS, WORK, outline, work
from .test_losses import kill, recover
from .test_recovery import freeze


def end_turn(stack, project, agent, session, transcript, prompt=None):
    """What the agent's hooks would send. Returns all that the project then holds."""
    source = {"channel": Route.HOOK, "agent": agent, "session": session, "transcript": str(transcript)}
    source |= {"project": project, "delivery": uuid.uuid4().hex, "time": time.time()}
    said = [Event(kind=EventKind.PROMPT, text=prompt, **source)] if prompt else []
    with stack._as_user(), connect() as connection:
        connection.transport.publish(
            (each.to_wire() for each in (*said, Event(kind=EventKind.TURN_END, **source))), 30
        )
    return sorted(stack.texts(project))


def test_a_growing_rollout_is_caught_up_with(stack, project, tmp_path):
    codex = CodexSession(tmp_path)
    codex.prompt("Build it")
    codex.run("make", "one\n", "running with session ID 7")
    assert end_turn(stack, project, "codex", codex.id, codex.write(), "Build it") == ["Build it"]
    codex.poll(7, "two")
    codex.reply("Built")
    assert end_turn(stack, project, "codex", codex.id, codex.write()) == [
        "$ make\none\ntwo",
        "Build it",
        "Built",
    ]


def test_a_rewritten_chat_is_caught_up_with(stack, project, tmp_path):
    chat, messages = tmp_path / "session-1.json", [message(1, "user", "Hello")]
    chat.write_text(json.dumps(HEADER | {"messages": messages}, indent=2))
    assert end_turn(stack, project, "gemini", HEADER["sessionId"], chat, "Hello") == ["Hello"]
    chat.write_text(json.dumps(HEADER | {"messages": [*messages, message(2, "gemini", "Hi")]}, indent=2))
    assert end_turn(stack, project, "gemini", HEADER["sessionId"], chat) == ["Hello", "Hi"]


@pytest.mark.parametrize("client", CLIENTS)
def test_what_no_hook_gave_is_caught_up_with_at_the_turns_end(fragile, project, client):
    session = client("/work/shop", fragile.user)
    for turns in (1, 2):
        prompt, _, edit, _, reply = work(session)
        for payload in (*prompt, *edit, *reply):
            fragile.hook(payload, project, agent=session.agent)
        assert sorted(outline(fragile.observations(project)), key=str) == sorted(WORK * turns, key=str)


@pytest.mark.full
def test_what_died_with_redis_and_the_intake_comes_back_and_is_not_counted_as_lost(fragile, project):
    lost = fragile.status().lost_events
    sessions = {
        f"{project}-{number}": client("/work/shop", fragile.user) for number, client in enumerate(CLIENTS)
    }
    for name, session in sessions.items():
        fragile.hook(*session.prompt("Before the crash"), name, agent=session.agent)
    fragile.settle()
    freeze(fragile, "intake")
    for name, session in sessions.items():
        for payload in (payload for step in work(session) for payload in step):
            fragile.hook(payload, name, agent=session.agent)
    assert fragile.status().spool == 0
    kill(fragile, "intake", "redis")
    recover(fragile)
    expected = sorted([("prompt", None, "Before the crash"), *WORK], key=str)
    for name in sessions:
        wait_for(lambda name=name: sorted(outline(fragile.observations(name)), key=str) == expected)
    assert fragile.status().lost_events == lost


def test_with_no_path_every_agents_sessions_are_found_and_a_bad_file_holds_up_none(own_stack):
    stack = own_stack()
    for client in CLIENTS:
        work(client("/work/shop"))
    (stack.user / ".copilot" / "session-state" / "broken.jsonl").write_text("<html>")
    (stack.user / ".local" / "share" / "opencode" / "opencode-dev.db").write_text("not SQLite")
    offer = stack.cli("import")
    for held in (
        "2 Copilot CLI sessions",
        "2 OpenCode sessions",
        "2 Cursor sessions",
        "1 Cursor editor session",
    ):
        assert f"holds {held}." in offer.stdout
    assert "opencode-dev.db: SQLite cannot read it" in offer.stderr
    report = stack.json("import", "--dry-run")
    assert (report["sessions"], [each["file"][-12:] for each in report["skipped"]]) == (5, ["broken.jsonl"])


def test_with_no_path_each_agents_folder_is_offered(own_stack, tmp_path):
    for folder in ("sessions/2026/05/28", "archived_sessions"):
        CodexSession(tmp_path / "codex" / folder).write()
    write_jsonl(tmp_path / ".gemini/tmp/shop/chats/session-1.jsonl", [HEADER])
    stack, env = own_stack(), {"CODEX_HOME": str(tmp_path / "codex"), "GEMINI_CLI_HOME": str(tmp_path)}
    offer = stack.cli("import", env=env).stdout
    assert "holds 2 Codex sessions." in offer
    assert "holds 1 Gemini CLI session." in offer
    assert stack.json("import", "--dry-run", env=env)["files"] == 3
