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
from typing import Annotated

from rich.padding import Padding
from typer import Option

from ...config.home import Home
from ...config.settings import current_home, load_settings
from ...ops.conda_valkey import provide_redis
from ...ops.setup import wiring
from ...ops.stack import lifecycle
from ...producers.agents.claude_code.agent import AGENT
from ...shared.embedding.model import compiled_model
from ...shared.model.errors import AfterwordError, InvalidInput, Unavailable
from ...shared.model.memory_types import FIX
from ..client import Client
from ..web.launcher import close_ui
from .demo_story import Scene, first_session, make_checkout, second_session
from .output import console, printable, say
from .render import print_hits
from .ui import ui as open_page

PROJECT = "shop"
BY_KEYWORD = "why did test_refund fail?"
BY_MEANING = "which database stores purchases"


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
        os.environ["AFTERWORD_ASK_AGENT"] = "false"  # its invented agent saves nothing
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
    provide_redis(settings, say)
    lifecycle.bring_up(home, settings)
    if not compiled_model(settings):
        say("The first run downloads and compiles the embedding model, which takes a minute or so.")

    make_checkout(folder)
    _heading("A first session, sent through the hook")
    key = "sk_live_" + secrets.token_hex(12)
    _play(home, folder, first_session(folder, key))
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

        _heading("A second session is told the rules and what is open, and gets the rest as it applies")
        _play(home, folder, second_session(folder))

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


def _play(home: Home, folder: Path, steps: Iterator[Scene]) -> None:
    common = {"session_id": str(uuid.uuid4()), "cwd": str(folder)}
    for caption, payload in steps:
        if caption:
            say(f"  {caption}")
        command, given = wiring.hook_command(AGENT.name, home), json.dumps(common | payload)
        reply = subprocess.run(command, shell=True, input=given, text=True, capture_output=True).stdout
        if injected := json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext"):
            console().print(Padding(printable(injected), (0, 0, 0, 9)), style="cyan")
