"""What the stack costs while an agent works and once it has stopped, and how it wakes.

    python -m benchmarks.resting DATA/coding

An agent replays the set's prompts and commands through the hook, in a project that holds the set. Needs
Linux for its figures, and a machine that is otherwise idle.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from afterword.client import Client
from afterword.config.home import Home
from afterword.config.settings import load_settings
from afterword.ops.health.status import read_status
from afterword.ops.health.verdicts import StageState
from afterword.ops.setup.wiring import hook_command
from afterword.ops.stack.processes import stack_processes

from .harness import DEFAULT_WORK, corpus, load, running, stack_megabytes
from .hooks import payloads
from .replay import sessions_in

WORK_SECONDS, WATCH_SECONDS = 240, 60
RESTS = 2.5  # times `idle_seconds`, which by default makes five minutes
CALLS_IN_A_TURN, SECONDS_FOR_A_CALL = 10, 2
RULE, GUARD = "Never push to the okapi branch on a Friday", "Ask before you drop the quokka table"
# What each hook is sent, and what it must print.
FIRST_HOOKS = {
    "start": ({"hook_event_name": "SessionStart", "source": "startup"}, "okapi"),
    "guard": (
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "dropquokka"}},
        "quokka",
    ),
    "prompt": (
        {"hook_event_name": "UserPromptSubmit", "prompt": "May I push to the okapi branch?"},
        "Friday",
    ),
}


class Session:
    def __init__(self, home: Home, project: str) -> None:
        self._command = f"AFTERWORD_PROJECT={project} {hook_command('claude-code', home)}"
        self._id = uuid.uuid4().hex

    def send(self, fields: dict) -> str:
        sent = json.dumps(fields | {"session_id": self._id, "cwd": "/nowhere"})
        return subprocess.run(self._command, shell=True, input=sent, capture_output=True, text=True).stdout

    def work(self, choices: dict[str, list[dict]]) -> Iterator[None]:
        """Takes turn after turn, and yields after each call."""
        rng = random.Random(0)
        self.send(choices["session start"][0])
        while True:
            self.send(rng.choice(choices["prompt"]))
            for done in rng.sample(choices["after a tool"], CALLS_IN_A_TURN):
                self.send(done | {"hook_event_name": "PreToolUse"})
                time.sleep(SECONDS_FOR_A_CALL)
                self.send(done)
                yield
            self.send({"hook_event_name": "Stop", "last_assistant_message": "That is done."})


def cpu_seconds(home: Home) -> float:
    """Counts in nanoseconds, since a resting stack's processes use less than a clock tick each."""
    threads = (file for each in stack_processes(home) for file in Path(f"/proc/{each.pid}/task").iterdir())
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def asleep(home: Home) -> list[str]:
    stages = read_status(home, load_settings(home), counts=False).stages
    return [name for name, stage in stages.items() if stage.state is StageState.ASLEEP]


def working(home: Home, session: Session, choices: dict[str, list[dict]]) -> str:
    sizes, until = [], time.monotonic() + WORK_SECONDS
    for _ in session.work(choices):
        sizes.append(stack_megabytes(home))
        if time.monotonic() > until:
            break
    return f"median {statistics.median(sizes):.0f} MB PSS, at most {max(sizes):.0f} MB"


def resting(home: Home) -> str:
    megabytes, before = stack_megabytes(home), cpu_seconds(home)
    time.sleep(WATCH_SECONDS)
    share = (cpu_seconds(home) - before) / WATCH_SECONDS
    return f"{megabytes:.0f} MB PSS, {share:.3%} of a core; asleep: {', '.join(asleep(home))}"


def waking(home: Home, project: str, fields: dict, expected: str) -> str:
    word = f"{expected}ish".lower()  # which no record holds
    session, began = Session(home, project), time.perf_counter()
    is_served = expected in session.send(fields)
    answered = time.perf_counter()
    session.send({"hook_event_name": "Stop", "last_assistant_message": f"Done with {word}."})
    with Client(project) as memory:
        while not any(word in hit.text for hit in memory.search(word, 1, mode="keyword")):
            time.sleep(0.1)
    return (
        f"{'served' if is_served else 'NOT SERVED'} in {(answered - began) * 1000:.0f} ms, "
        f"searchable after {time.perf_counter() - began:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", type=lambda path: Path(path).resolve())
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    parser.add_argument("--only-waking", action="store_true", help="measure nothing but the first hooks")
    options = parser.parse_args()
    [(project, path)] = corpus(options.set).items()
    load(root := options.work / options.set.name, [(project, path)], options.work)
    shutil.rmtree(copy := options.work / "resting", ignore_errors=True)
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns("run"))
    choices = payloads([event for session in sessions_in(path, project) for event in session])
    with running(copy) as home:
        with Client(project, timeout=600) as memory:
            memory.pin(memory.remember(RULE).id)
            memory.remember(GUARD, triggers=["bash:dropquokka"], guard=True)
            memory.consolidate()
            memory.drain()
        rest = RESTS * load_settings(home).idle_seconds
        if not options.only_waking:
            time.sleep(rest)
            print("while an agent works:", working(home, Session(home, project), choices), flush=True)
            time.sleep(rest)
            print("at rest:", resting(home), flush=True)
        for name, (fields, expected) in FIRST_HOOKS.items():
            time.sleep(rest)
            print(f"the first {name}:", waking(home, project, fields, expected), flush=True)
    shutil.rmtree(copy)


if __name__ == "__main__":
    main()
