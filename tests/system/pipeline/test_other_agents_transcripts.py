import json
import time
import uuid

from afterword.client.connection import connect
from afterword.shared.model.events import Event, EventKind, Route

from ...support.codex_session import CodexSession
from ...support.gemini_session import HEADER, message
from ...support.harness import write_jsonl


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


def test_with_no_path_each_agents_folder_is_offered(own_stack, tmp_path):
    for folder in ("sessions/2026/05/28", "archived_sessions"):
        CodexSession(tmp_path / "codex" / folder).write()
    write_jsonl(tmp_path / ".gemini/tmp/shop/chats/session-1.jsonl", [HEADER])
    stack, env = own_stack(), {"CODEX_HOME": str(tmp_path / "codex"), "GEMINI_CLI_HOME": str(tmp_path)}
    offer = stack.cli("import", env=env).stdout
    assert "holds 2 Codex sessions." in offer
    assert "holds 1 Gemini CLI session." in offer
    assert stack.json("import", "--dry-run", env=env)["files"] == 3
