"""The demo: an invented session goes through the real hook, and a second one is given what was learned."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from rich.padding import Padding
from typer import Option

from ...config.home import Home
from ...config.settings import current_home, load_settings
from ...ops.setup import wiring
from ...ops.stack import lifecycle
from ...producers.agents.claude_code.agent import AGENT
from ...shared.embedding.model import compiled_model
from ...shared.model.errors import AfterwordError, InvalidInput, Unavailable
from ...shared.model.memory_types import FIX
from ..client import Client
from ..web.launcher import close_ui
from .output import console, printable, say
from .render import print_hits
from .ui import ui as open_page

PROJECT = "shop"
BY_KEYWORD = "why did test_refund fail?"
BY_MEANING = "which database stores purchases"
DECISION = "Keep customer orders in Postgres from now on; SQLite locks up under concurrent checkouts."
RULE = "Never run migrations against production without a backup."
ERROR = "{}:{}: TypeError: unsupported operand type(s) for +: 'float' and 'decimal.Decimal'"
_START = {"hook_event_name": "SessionStart", "source": "startup"}

Step = tuple[str, dict[str, Any]]  # a caption, and a hook's payload


def demo(
    ui: Annotated[bool, Option("--ui", help="Then show its data in the web UI, until Enter.")] = False,
) -> None:
    """Watch Afterword work, in a throwaway home. Your own data and settings are not touched."""
    with suppress(InvalidInput):  # the one thing that it needs from the user's own settings file
        if program := load_settings(current_home()).redis_server:
            os.environ["AFTERWORD_REDIS_SERVER"] = program
    os.environ.pop("AFTERWORD_REDIS_URL", None)  # a team's memory is no place for invented rules
    with tempfile.TemporaryDirectory(prefix="afterword-demo-") as scratch:
        os.environ |= {"AFTERWORD_HOME": f"{scratch}/home", "AFTERWORD_PROJECT": PROJECT}
        os.environ["AFTERWORD_INJECT_DEADLINE_MS"] = "1500"  # it may be compiling its model meanwhile
        home = current_home()
        try:
            _run(home, Path(scratch, PROJECT))
            if ui:
                _heading("The web UI shows the same. Press Enter to end the demo.")
                open_page(PROJECT)
                sys.stdin.readline()
        finally:
            close_ui(home)
            lifecycle.stop(home)
    say("\nThe stack is stopped and its home removed. `afterword setup` starts capturing your own sessions.")


def _run(home: Home, folder: Path) -> None:
    settings = load_settings(home)
    _heading("Starting a private stack")
    lifecycle.bring_up(home, settings)
    if not compiled_model(settings):
        say("The first run downloads and compiles the embedding model, which takes a minute or so.")

    _heading("Yesterday: a session, sent through the hook")
    key = "sk_live_" + secrets.token_hex(12)
    _play(home, folder, _first_session(folder, key))
    with Client() as memory:
        questions = [BY_KEYWORD, BY_MEANING]
        try:
            with console().status("Scrubbing, storing, indexing and embedding"):
                memory.drain()
        except Unavailable as error:
            say(f"Search by meaning is left out: {error}")
            questions.remove(BY_MEANING)

        memory.consolidate()  # it runs by itself too; this waits for it

        _heading("What it learned, unasked and with no LLM")
        print_hits([hit for hit in memory.list() if hit.type != FIX])

        _heading("Today: a new session is told the rules, and gets the fix when the error turns up elsewhere")
        _play(home, folder, _second_session())

        _heading("You can ask it too")
        for question in questions:
            remark, limit = ("    (shares no word with its answer)", 1) if question == BY_MEANING else ("", 2)
            say(f"\n? {question}{remark}")
            print_hits(memory.search(question, limit), question)

        _heading("The made-up key that the agent typed")
        say(memory.search("STRIPE_KEY", limit=1, mode="keyword")[0].text)
    files = [path for path in home.root.rglob("*") if path.is_file()]
    if leaks := [path.name for path in files if path.exists() and key.encode() in path.read_bytes()]:
        raise AfterwordError(f"The key reached {', '.join(leaks)}. Please report this.")
    say(f"It is in none of the {len(files)} files that Afterword wrote.")


def _heading(text: str) -> None:
    console().print(f"\n{text}", style="bold")


def _play(home: Home, folder: Path, steps: Iterator[Step]) -> None:
    common = {"session_id": str(uuid.uuid4()), "cwd": str(folder)}
    for caption, payload in steps:
        if caption:
            say(f"  {caption}")
        command, given = wiring.hook_command(AGENT.name, home), json.dumps(common | payload)
        reply = subprocess.run(command, shell=True, input=given, text=True, capture_output=True).stdout
        if injected := json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext"):
            console().print(Padding(printable(injected), (0, 0, 0, 9)), style="cyan")


def _first_session(folder: Path, key: str) -> Iterator[Step]:
    tests = "pytest tests/test_billing.py"
    failure = f"Exit code 1\n{ERROR.format('billing.py', 12)}\nFAILED tests/test_billing.py::test_refund"
    change = {
        "file_path": str(folder / "billing.py"),
        "old_string": "total = sum(line.price for line in lines)",
        "new_string": "total = sum(Decimal(line.price) for line in lines)",
    }
    sync = f"STRIPE_KEY={key} python scripts/sync_prices.py"

    yield "", _START
    yield _prompt("The billing tests are red. Can you fix them?")
    yield _tool(f"$ {tests}  (fails)", "Bash", {"command": tests}, error=failure)
    yield _tool("edits billing.py", "Edit", change, tool_response={})
    yield _tool(f"$ {tests}  (passes)", "Bash", {"command": tests}, tool_response={"stdout": "12 passed"})
    yield _reply("test_refund failed because totals were summed as floats. billing.py now uses Decimal.")
    yield _prompt(DECISION)
    caption = "runs a script, with a made-up key on its command line"
    yield _tool(caption, "Bash", {"command": sync}, tool_response={"stdout": "Synced 42 prices."})
    yield _reply("Understood. The 42 prices are synced too.")
    yield _prompt(RULE)
    yield _reply("Noted.")
    yield "", {"hook_event_name": "SessionEnd", "reason": "other"}


def _second_session() -> Iterator[Step]:
    command, error = "python -m reports.monthly", ERROR.format("reports/monthly.py", 87)
    yield "start", _START
    yield _prompt("Send me the monthly report")
    yield _tool(f"$ {command}\n         {error}", "Bash", {"command": command}, error=f"Exit code 1\n{error}")


def _prompt(text: str) -> Step:
    return f"you    {text}", {"hook_event_name": "UserPromptSubmit", "prompt": text}


def _reply(text: str) -> Step:
    return f"agent  {text}", {"hook_event_name": "Stop", "last_assistant_message": text}


def _tool(caption: str, name: str, arguments: dict[str, str], **result: Any) -> Step:
    event = "PostToolUseFailure" if "error" in result else "PostToolUse"
    call = {"tool_name": name, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
    return f"       {caption}", {"hook_event_name": event, **call, **result}
