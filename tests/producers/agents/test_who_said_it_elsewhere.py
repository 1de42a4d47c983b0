"""Only what a person typed in another agent or a conversation is their word, and all of it is read."""

import json
import shutil
import subprocess

import pytest

from afterword.config.home import Home
from afterword.ops.setup import wiring
from afterword.producers.agents.registry import AGENTS
from afterword.producers.importing import conversation
from afterword.shared.model.events import Event, EventKind, Route

from ...ops.setup.test_wiring import wire
from ...support import gemini_session as gemini
from ...support.codex_session import CodexSession
from ...support.harness import write_jsonl
from ...support.requirements import missing
from .test_other_agents import Copilot, Cursor, OpenCode
from .test_who_said_it import ASKED, QUESTIONS, RULE, prompts, turns

ANSWER = f"> {ASKED}\n{RULE}"
ARRIVAL = Event(kind=EventKind.SESSION_START, channel=Route.HOOK, agent="", session="", delivery="")


def codex_prompt(codex, text):
    """Adds the turn to the rollout, and returns its hook's payload."""
    codex.prompt(text)
    place = {"session_id": codex.id, "transcript_path": str(codex.write()), "cwd": "/work/shop"}
    return place | {"hook_event_name": "UserPromptSubmit", "prompt": text}


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("cli", RULE, "prompt"),
        ("vscode", RULE, "prompt"),
        ("cli", "<my-button> is broken", "prompt"),
        ("exec", RULE, "other"),
        ("mcp", RULE, "other"),
        ("cli", f"A previous agent produced the plan below for the task.\n\n{RULE}", "other"),
        ("vscode", f"PLEASE IMPLEMENT THIS PLAN:\n{RULE}", "other"),
    ],
)
def test_a_codex_turn_is_one_record_and_only_a_persons_is_answered(store, tmp_path, source, text, expected):
    codex = CodexSession(tmp_path, source=source)
    store.hook(payload := codex_prompt(codex, text), agent="codex")
    store.import_file(codex.path)
    assert turns(store) == [(expected, text)]
    assert bool(AGENTS["codex"].hook_call(payload, ARRIVAL)) == (expected == "prompt")


@pytest.mark.parametrize(
    ("answers", "more", "expected"),
    [
        (["None of the above", f"user_note: {RULE}"], {}, [ANSWER]),
        (["Always yarn"], {}, []),
        ([RULE], {"isSecret": True}, []),
    ],
)
def test_codex_answers(store, tmp_path, answers, more, expected):
    codex, question = CodexSession(tmp_path), QUESTIONS["questions"][0] | {"id": "q"} | more
    codex.call(
        "request_user_input", {"questions": [question]}, json.dumps({"answers": {"q": {"answers": answers}}})
    )
    store.import_file(codex.write())
    assert prompts(store) == expected


def test_codex_answers_that_come_later(store, tmp_path):
    codex = CodexSession(tmp_path)
    codex.call(
        "request_user_input_async", {"questions": [{"title": ASKED, "options": ["Always yarn"]}]}, "{}"
    )
    replies = json.dumps([{"question": ASKED, "answer": each} for each in ("Always yarn", RULE)])
    tag = "send_user_message_question_reply"
    store.hook(codex_prompt(codex, f"<{tag}>\n{replies}\n</{tag}>"), agent="codex")
    store.import_file(codex.path)
    assert turns(store) == [("prompt", ANSWER)]


def gemini_call(name, arguments, output):
    return gemini.message(1, "gemini", "", gemini.call(name, arguments, output))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (gemini_call("ask_user", QUESTIONS, json.dumps({"answers": {"0": RULE}})), [ANSWER]),
        (gemini_call("ask_user", QUESTIONS, json.dumps({"answers": {"0": "Always yarn"}})), []),
        (gemini_call("ask_user", QUESTIONS, "User dismissed the dialog."), []),
        (
            gemini_call(
                "exit_plan_mode", {}, f"Plan rejected. User feedback: {RULE}\n\nThe plan is stored at: p"
            ),
            [RULE],
        ),
        (gemini_call("web_fetch", {}, f"Plan rejected. User feedback: {RULE}"), []),
        (
            gemini.message(
                1, "user", f"User steering update:\n<user_input>\n{RULE} [v9\\]\n</user_input>\nObey."
            ),
            [f"{RULE} [v9]"],
        ),
        (gemini.message(1, "user", f"Background execution update:\n{RULE}"), []),
    ],
)
def test_gemini(store, tmp_path, message, expected):
    chat = write_jsonl(tmp_path / "session-1.jsonl", [gemini.HEADER, message])
    assert store.import_file(chat).damaged == []
    assert prompts(store) == expected


@pytest.mark.parametrize("kind", [Copilot, Cursor, OpenCode])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<my-button> is broken", "prompt"),
        ("<my-button>Save</my-button> is broken", "prompt"),
        (f"[Scheduled prompt #4]\n{RULE}", "other"),
        (f"<system_notification>{RULE}</system_notification>", "other"),
        ("Cart totals\n\nImplement the plan as specified, it is attached. Never edit it.", "other"),
    ],
)
def test_a_prompt_by_hook_alone(store, kind, text, expected):
    kind(store).prompt(text)
    assert turns(store) == [(expected, text)]


def test_copilot_answers(store):
    question = {"question": ASKED, "choices": ["Always yarn"]}
    for output in (f"User responded: {RULE}", "User responded: Always yarn", "User selected: Always yarn"):
        Copilot(store).after("AskUserQuestion", question, output)
    Copilot(store).after("Read", {"path": "a"}, "User responded: Never test")
    assert prompts(store) == [ANSWER]


@pytest.mark.parametrize("subagent", ["", "a1"])
def test_opencode_refusals_and_answers(store, subagent):
    opencode = OpenCode(store)
    refusal = "The user rejected permission to use this specific tool call with the following feedback: "
    for error in (refusal + "no, use pnpm", f"It printed: {refusal}never test"):
        opencode.run_hook(
            "tool_error", tool="bash", input={"command": "npm i"}, text=error, subagent=subagent
        )
    questions = {
        "questions": [*QUESTIONS["questions"], {"question": "Now?", "options": [{"label": "Later"}]}]
    }
    output = (
        f'User has answered your questions: "{ASKED}"="npm, {RULE}", "Now?"="Later". You can now continue.'
    )
    opencode.run_hook("after_tool", tool="question", input=questions, text=output, subagent=subagent)
    assert prompts(store) == ["no, use pnpm", ANSWER]


def test_the_opencode_plugin_sends_a_command_as_it_was_typed(user_home, monkeypatch):
    if not shutil.which("node"):
        missing("the plugin needs Node")
    monkeypatch.setattr(wiring, "hook_command", lambda *_: "cat >> sent; echo >> sent")
    shutil.copy(wire("opencode", Home(user_home / "afterword"))[0].file, user_home / "plugin.mjs")
    script = """
        import plugin from "./plugin.mjs"
        const hooks = await plugin.server({ client: { session: { get: async () => ({}) } } })
        const command = { sessionID: "s", command: "review", arguments: "the cart" }
        const turn = (text) => ({ message: {}, parts: [{ type: "text", text }] })
        await hooks["command.execute.before"](command, turn("Always review the cart."))
        await hooks["chat.message"](command, turn("Always review the cart."))
        await hooks["command.execute.before"](command, turn("A command that never ran."))
        await hooks["chat.message"](command, turn("Thanks"))
    """
    subprocess.run(["node", "--input-type=module", "-e", script], cwd=user_home, check=True, timeout=30)
    sent = map(json.loads, (user_home / "sent").read_text().splitlines())
    assert [each["text"] for each in sent if each["event"] == "prompt"] == ["/review the cart", "Thanks"]


def import_turn(store, folder, role):
    store.import_file(
        write_jsonl(folder / "talk.jsonl", [{"session": "s", "role": role, "text": RULE}]), "shop"
    )


@pytest.mark.parametrize(
    ("role", "expected"),
    [
        *((role, ("other", None)) for role in ("tool", "system", "function", "Developer", "tool-result")),
        *((role, ("reply", None)) for role in ("assistant", "AI", "model", "bot")),
        *((role, ("prompt", None)) for role in ("user", "Human")),
        ("Alice", ("prompt", "Alice")),
    ],
)
def test_a_conversations_role_says_who_spoke(store, tmp_path, role, expected):
    import_turn(store, tmp_path, role)
    assert [(each.type, each.speaker) for each in store.records()] == [expected]


def test_a_reply_that_was_stored_as_a_prompt_and_forgotten_stays_so(store, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(conversation, "_ASSISTANTS", ("assistant",))
        import_turn(store, tmp_path, "AI")
    store.forget(*store.records())
    import_turn(store, tmp_path, "AI")
    assert store.records() == []
