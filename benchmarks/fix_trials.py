"""Plays trials of fix recall through the real hook, and counts which later failures get the earlier fix.

    python -m benchmarks.fix_trials FOLDER... [--show]

A trial is a JSON file, as benchmarks.toolchains writes them. One session meets its first error and mends it,
and a new session meets the later one. The project is forgotten afterwards, so no trial helps another.
"""

import argparse
import json
import tempfile
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from afterword.client import Client
from afterword.config.home import Home

from .decisions import hook
from .fixes import share
from .harness import DEFAULT_WORK, afterword, running_with_cache

PROJECT = "trial"


def payload_of(step: list, folder: str) -> dict:
    """Returns what Claude Code sends after a command or an edit."""
    call = {"hook_event_name": "PostToolUse", "tool_use_id": uuid.uuid4().hex}
    if step[0] == "edit":
        change = {"file_path": f"{folder}/{step[1]}", "old_string": step[2], "new_string": step[3]}
        return call | {"tool_name": "Edit", "tool_input": change, "tool_response": {}}
    command, output, status = [*step[1:], *("", 0)[len(step) - 2 :]]
    call |= {"tool_name": "Bash", "tool_input": {"command": command}}
    if status:
        return call | {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {status}\n{output}"}
    return call | {"tool_response": {"stdout": output, "stderr": ""}}


def sessions_of(trial: dict) -> list[list[list]]:
    """Returns the steps of each session: the project's ordinary work, the first error, and the later one."""
    first, later = (
        ["bash", trial[name]["command"], trial[name]["output"], trial[name].get("status", 1)]
        for name in ("first", "later")
    )
    passed = ["bash", trial["first"]["then_passed"], trial["first"].get("passed_output", "")]
    return [trial.get("before", []), [first, *trial["first"]["fix"], passed], [later]]


def play(home: Home, steps: Iterable[list], folder: str) -> str:
    """Returns what the last step brought, once the session is learned from."""
    session = {"session_id": uuid.uuid4().hex, "cwd": folder}
    given = [hook(home, PROJECT, session | payload_of(step, folder)) for step in steps]
    hook(home, PROJECT, session | {"hook_event_name": "SessionEnd", "reason": "other"})
    with Client(PROJECT, timeout=600) as memory:
        memory.drain()
    return given[-1]


def is_right(trial: dict, offered: str) -> bool:
    if trial["offer"] == "nothing":
        return not offered
    return "Fixed by:" in offered and trial.get("remedy", "") in offered.partition("Fixed by:")[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print what each later failure was offered")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root, running_with_cache(Path(root, "home"), options.work) as home:
        for path in sorted(path for folder in options.folders for path in folder.rglob("*.json")):
            trial = json.loads(path.read_text(encoding="utf-8-sig"))
            folder = trial.get("project", "/home/dev/app")
            offered = [play(home, steps, folder) for steps in sessions_of(trial) if steps][-1]
            afterword("forget", "--project", PROJECT, "--yes")
            kind, right = "look-alike" if trial["offer"] == "nothing" else "again", is_right(trial, offered)
            for name in (path.parent.name, "all"):
                counts[name].update({kind: 1, f"{kind} offered": +bool(offered), f"{kind} right": +right})
            if options.show:
                print(f"\n## {path.stem}: {'right' if right else 'WRONG'}\n{offered}", flush=True)
    for name, count in sorted(counts.items(), key=lambda each: each[0] == "all"):
        offers = count["again offered"] + count["look-alike offered"]
        print(
            f"{name}: offers with the remedy {share(count['again right'], offers)}; "
            f"recurrences with it {share(count['again right'], count['again'])}; "
            f"look-alikes with an offer {share(count['look-alike offered'], count['look-alike'])}"
        )


if __name__ == "__main__":
    main()
