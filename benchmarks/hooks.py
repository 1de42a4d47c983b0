"""The hook's whole process, with its reply, in a project of over 100,000 records.

    python -m benchmarks.hooks DATA/longmemeval DATA/coding

The store is the large one of benchmarks.scale, with the coding set learned from in the same project and
200 memories with triggers. The prompts and calls that are timed are the coding set's.
"""

import argparse
import json
import random
import shlex
import shutil
import sys
import time
import uuid
from pathlib import Path

from afterword.client import Client
from afterword.ops.setup.wiring import hook_command
from afterword.shared.model.events import Event, EventKind, Outcome
from afterword.shared.text.turns import is_automated

from .harness import DEFAULT_WORK, corpus, percentiles, running, running_with_cache
from .pipeline import run
from .replay import learn, sessions_in
from .scale import PROJECT, SIZES, prepared

RUNS = 100
TRIGGERED = 200
PAUSE_SECONDS = 0.3  # the pipeline's own work on an event must not fall on the next start


def served_store(passages: Path, sessions: list[list[Event]], work: Path) -> Path:
    root = work / "hooks"
    if not (root / "learned").exists():
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(prepared(passages, SIZES[-1], work), root, ignore=shutil.ignore_patterns("run"))
        with running_with_cache(root, work) as home, Client(PROJECT, timeout=600) as memory:
            learn(home, memory, sessions)
            for n in range(TRIGGERED):
                memory.remember(
                    f"Step {n} needs care", triggers=[f"bash:step{n}", f"path:{n}/"], metadata={"n": n}
                )
        (root / "learned").touch()
    return root


def payloads(events: list[Event]) -> dict[str, list[dict]]:
    def call(event: Event, name: str, **result: object) -> dict:
        given = {"tool_name": "Bash", "tool_input": {"command": event.tool.subject}}
        return given | result | {"hook_event_name": name, "tool_use_id": uuid.uuid4().hex}

    prompts = [each.text for each in events if each.kind is EventKind.PROMPT and not is_automated(each)]
    commands = [each for each in events if each.tool and each.tool.name == "Bash"]
    passed = [each for each in commands if each.tool.outcome is Outcome.SUCCESS]
    failed = [each for each in commands if each.tool.outcome is Outcome.FAILURE]
    return {
        "session start": [{"hook_event_name": "SessionStart", "source": "startup"}] * RUNS,
        "prompt": [{"hook_event_name": "UserPromptSubmit", "prompt": text} for text in prompts],
        "before a tool": [call(each, "PreToolUse") for each in commands],
        "after a tool": [
            call(each, "PostToolUse", tool_response={"stdout": each.tool.output}) for each in passed
        ],
        "after a failure": [call(each, "PostToolUseFailure", error=each.tool.output) for each in failed],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("passages", type=lambda path: Path(path).resolve())
    parser.add_argument("coding", type=Path)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    sessions = [each for path in corpus(options.coding).values() for each in sessions_in(path, PROJECT)]
    root = served_store(options.passages, sessions, options.work)
    timed = options.work / "hooks-timed"  # the hooks' own events go to a copy
    shutil.rmtree(timed, ignore_errors=True)
    shutil.copytree(root, timed, ignore=shutil.ignore_patterns("run"))
    with running(timed) as home, Client(PROJECT, timeout=600) as memory:
        memory.drain()
        commands = (
            f"{shlex.quote(sys.executable)} -I -S -c pass || true",
            f"AFTERWORD_PROJECT={PROJECT} >/dev/null {hook_command('claude-code', home)}",
        )
        for name, choices in payloads([event for session in sessions for event in session]).items():
            pairs = []
            for fields in random.Random(0).sample(choices, RUNS):
                sent = json.dumps(fields | {"session_id": uuid.uuid4().hex, "cwd": "/nowhere"}).encode()
                pairs.append([run(command, sent) for command in commands])
                time.sleep(PAUSE_SECONDS)
            (bare, _), (median, p95) = map(percentiles, zip(*pairs, strict=True))
            print(
                f"{name}: {median:.1f} ms against {bare:.1f} ms, {median / bare:.2f} x; p95 {p95:.0f} ms",
                flush=True,
            )
    shutil.rmtree(timed)


if __name__ == "__main__":
    main()
