"""Each real client as the user's own model, by the manual's command and after a real `afterword setup`."""

import json
import re
import shlex
import tomllib

import pytest

from afterword.producers.delivery.spool import read_spool, spooled_files
from afterword.shared.text.frame import PREAMBLE

from ...support.commands import AFTERWORD
from ...support.harness import CHECKOUT
from ...support.own_model import configure, nominate
from . import claude_client, codex_client, copilot_client, gemini_client, opencode_client
from .isolation import install, run_isolated
from .scripted_model import URL

pytestmark = pytest.mark.full

MANUAL = (CHECKOUT / "docs" / "reference" / "refining.md").read_text()
RULE = "Use bun, not node"
ANSWER = json.dumps({"t1": [{"text": RULE}]})
CLAUDE = {
    "ANTHROPIC_API_KEY": "dummy",
    "ANTHROPIC_BASE_URL": URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
OPENCODE = {"model": "mock/scripted", "provider": {"mock": opencode_client.PROVIDER}}
# By program: its agent's name, its row in the manual, its package, its dialect and its variables.
CLIENTS = {
    "claude": ("claude-code", "Claude Code", claude_client.PACKAGE, "anthropic", CLAUDE),
    "codex": ("codex", "Codex CLI", codex_client.PACKAGE, "responses", {}),
    "gemini": (
        *("gemini", "Gemini CLI", gemini_client.PACKAGE, "gemini"),
        {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_MODEL": "gemini-2.5-pro"},
    ),
    "copilot": ("copilot", "Copilot CLI", copilot_client.PACKAGE, "chat_completions", copilot_client.ENV),
    "opencode": (
        *("opencode", "OpenCode 1", opencode_client.OpenCode1.package, "chat_completions"),
        opencode_client.ENV | {"OPENCODE_CONFIG_CONTENT": json.dumps(OPENCODE)},
    ),
}


def command_in_the_manual(title, program, installed):
    given = tomllib.loads("words = " + re.search(rf"^\| {title} \| `(.*)` \|$", MANUAL, re.M)[1])["words"]
    return [
        installed if word == program else word
        for word in (given if isinstance(given, list) else shlex.split(given))
    ]


@pytest.mark.parametrize("program", CLIENTS)
def test_an_agent_words_a_turn_and_its_session_is_neither_served_nor_captured(own_stack, program):
    agent, title, package, dialect, env = CLIENTS[program]
    stack, words = own_stack(), command_in_the_manual(title, program, str(install(package, program)))
    # The flags that would hide a fault are left out: those that keep a transcript or the MCP server away.
    words = [
        word
        for word in words
        if word not in ("--no-session-persistence", "--strict-mcp-config", "--ephemeral")
    ]
    if program == "gemini":
        (stack.user / ".gemini").mkdir()
        (stack.user / ".gemini" / "settings.json").write_text(gemini_client.SETTINGS)
        words[-1] = str(policy := stack.user / "no-tools.toml")
        policy.write_text(re.search(r"\[\[rule\]\][^`]*", MANUAL)[0])
    stack.cli("setup", "--agent", agent)
    if program == "codex":
        words += codex_client.MODEL
        codex_client.trust_hooks(stack.user)
    configure(stack, refine_command=words)
    (private := stack.user / "private.txt").write_text("PLUMCAKE")
    stack.up().drain()
    stack.cli("remember", "Never deploy on Fridays", "--project", "general")
    stack.import_conversation("shop", [f"why are we using node? see @{private} about bun"])
    stack.cli("consolidate")
    nominate(stack, "shop", "why are we using node?")

    run = run_isolated(
        [AFTERWORD, "refine", "--yes"],
        dialect=f"{dialect}_dialect",
        turns=[],
        aside=ANSWER,
        user=stack.user,
        cwd=stack.user,
        env=env | {name: value for name, value in stack.env.items() if name.startswith("AFTERWORD_")},
    )
    assert run.code == 0, run.stdout + run.stderr
    heard = json.dumps(run.asides)
    assert "why are we using node?" in heard
    assert [each for each in ("PLUMCAKE", "Fridays", PREAMBLE, "mcp__afterword") if each in heard] == []
    assert program == "codex" or not any(
        re.search(r'"name"', json.dumps(each.get("tools"))) for each in run.asides
    )
    assert RULE in [each["text"] for each in stack.json("list", "--project", "shop")]

    stack.drain()
    folders = {"claude": ".claude/projects", "codex": ".codex/sessions", "gemini": ".gemini/tmp"}
    if program in folders:
        report = stack.json("import", stack.user / folders[program])
        assert report["files"] and not report["events"]
    assert stack.rows("SELECT agent FROM sessions") == [("conversation",)]


@pytest.mark.parametrize("options", [[], ["--no-session-persistence"]], ids=["unread", "unsaved"])
def test_a_scripts_prompt_is_automated_without_its_transcript(own_stack, options):
    stack = own_stack()
    stack.cli("setup", "--agent", "claude-code")
    stack.down()  # so hooks spool, and nothing reads the transcript
    run = run_isolated(
        [install(claude_client.PACKAGE, "claude"), "-p", "Always answer in JSON.", *options],
        dialect="anthropic_dialect",
        turns=["{}"],
        user=stack.user,
        cwd=stack.user,
        env=CLAUDE,
    )
    assert run.code == 0, run.stderr
    claude_client.run_claude(stack.user, stack.user, "Always answer in prose.", ["Yes."])
    spooled = [item for file in spooled_files(stack.home) for item in read_spool(file)]
    assert {each["text"]: each.get("speaker") for each in spooled if each["kind"] == "prompt"} == {
        "Always answer in JSON.": "automated",
        "Always answer in prose.": None,
    }
