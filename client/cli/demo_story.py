"""The demo's invented project: a commit, and two sessions as their hooks' payloads."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DECISION = "Keep customer orders in Postgres from now on; SQLite locks up under concurrent checkouts."
RULE = "Never run migrations against production without a backup."
ERROR = "{}:{}: TypeError: unsupported operand type(s) for +: 'float' and 'decimal.Decimal'"
EXPLAINED = "gateway.py"
COMMIT = """Wait 35 seconds for the payment gateway

It can take 30 seconds to answer. With a shorter timeout we retried calls that had gone through, so
they ran twice. Never lower TIMEOUT below 35."""
_START = {"hook_event_name": "SessionStart", "source": "startup"}

Scene = tuple[str, dict[str, Any]]  # a caption, and a hook's payload


def make_checkout(folder: Path) -> None:
    """Makes the project's folder, with one commit if git is installed. No setting of the user's applies."""
    folder.mkdir()
    (folder / EXPLAINED).write_text("TIMEOUT = 35\n")
    if git := shutil.which("git"):
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "EMAIL": "demo@example.com"}
        for step in (["init"], ["add", "."], ["-c", "user.name=Demo", "commit", "-m", COMMIT]):
            subprocess.run([git, *step], cwd=folder, env=alone, check=True, capture_output=True)


def first_session(folder: Path, key: str) -> Iterator[Scene]:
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
    yield _prompt("Customers abandon big orders because of the card surcharge. Look at surcharge_for.")
    yield _reply("surcharge_for adds 3% to every order. I'll remove the surcharge on orders over 200 euros.")
    yield _prompt("No, that costs us too much. Cap the surcharge at 6 euros instead.")
    cap = {
        "file_path": str(folder / "fees.py"),
        "old_string": "return fee",
        "new_string": "return min(fee, 6)",
    }
    yield _tool("edits fees.py", "Edit", cap, tool_response={})
    yield _reply("surcharge_for now stops at 6 euros. Still to do: show the cap on the checkout page.")
    yield "", {"hook_event_name": "SessionEnd", "reason": "other"}


def second_session(folder: Path) -> Iterator[Scene]:
    command, error = "python -m reports.monthly", ERROR.format("reports/monthly.py", 87)
    yield "start  (gets the rules and the hand-off)", _START
    yield _prompt("Send me the monthly report")
    caption = f"$ {command}  (fails, and gets the earlier fix)\n         {error}"
    yield _tool(caption, "Bash", {"command": command}, error=f"Exit code 1\n{error}")
    caption, prompt = _prompt(
        "A customer says the card surcharge on a big order is too high. Fix surcharge_for."
    )
    yield f"{caption}\n         (gets the decision that held, and not the proposal that you refused)", prompt
    caption = f"reads {EXPLAINED}  (gets the commit that explains it)"
    yield _tool(caption, "Read", {"file_path": str(folder / EXPLAINED)}, tool_response={})


def _prompt(text: str) -> Scene:
    return f"you    {text}", {"hook_event_name": "UserPromptSubmit", "prompt": text}


def _reply(text: str) -> Scene:
    return f"agent  {text}", {"hook_event_name": "Stop", "last_assistant_message": text}


def _tool(caption: str, name: str, arguments: dict[str, str], **result: Any) -> Scene:
    event = "PostToolUseFailure" if "error" in result else "PostToolUse"
    call = {"tool_name": name, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
    return f"       {caption}", {"hook_event_name": event, **call, **result}
