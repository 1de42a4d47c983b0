"""Whether the decision that held reaches the agent, from chats and from commits.

    python -m benchmarks.decisions DATA/decisions REPOSITORY [--show]

The commits of the history tasks go on top of a clone of REPOSITORY, which is any long, real history. For each
task the real hook starts a session, types the prompt and reads the file.
"""

import argparse
import json
import subprocess
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median

from afterword.client import Client
from afterword.config.home import Home
from afterword.ops.setup.wiring import hook_command
from afterword.shared.model.events import ObservationType, ToolCall
from afterword.shared.model.hook_calls import HookCall, HookPoint

from .harness import DEFAULT_WORK, afterword, running_with_cache
from .made_commits import MadeCommit, add_commits, import_repository
from .replay import Replay

CHATS = ("conversation", "conversation-amended")
HISTORY = "history"
COMMITTED_FROM = 1_788_000_000  # about when the chats are dated


def tasks_in(data: Path) -> list[dict]:
    return [json.loads(line) for line in (data / "tasks.jsonl").read_text().splitlines()]


def history_with(tasks: list[dict], source: Path, clone: Path) -> None:
    subprocess.run(["git", "clone", "--quiet", source, clone], check=True)
    made = [(message, task["file"]) for task in tasks for message in task.get("commits", ())]
    began = COMMITTED_FROM
    add_commits(clone, (MadeCommit(text, began + 60 * at, [file]) for at, (text, file) in enumerate(made)))


def holds(injected: str, phrases: list[str]) -> bool:
    """Tells whether any phrase is there, as it is written or as a quotation spells it."""
    spellings = (
        each for phrase in phrases for each in (phrase, json.dumps(phrase, ensure_ascii=False)[1:-1])
    )
    return any(each in injected for each in spellings)


def hook(home: Home, project: str, payload: dict) -> str:
    command = f"AFTERWORD_PROJECT={project} {hook_command('claude-code', home)}"
    done = subprocess.run(command, shell=True, input=json.dumps(payload), capture_output=True, text=True)
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def attempt(home: Home, memory: Client, task: dict, folder: Path) -> list[str]:
    """Returns what the start, the prompt and the file brought. The session is forgotten afterwards."""
    session = {"session_id": uuid.uuid4().hex, "cwd": str(folder)}
    started = hook(home, task["project"], session | {"hook_event_name": "SessionStart", "source": "startup"})
    memory.drain()
    read = {"tool_name": "Read", "tool_input": {"file_path": str(folder / task["file"])}, "tool_use_id": "1"}
    steps = (
        {"hook_event_name": "UserPromptSubmit", "prompt": task["prompt"]},
        {"hook_event_name": "PostToolUse", "tool_response": {"file": {"content": "pass"}}} | read,
    )
    given = [started, *(hook(home, task["project"], session | step) for step in steps)]
    memory.drain()
    memory.forget(session=session["session_id"])
    return given


def log_weighing(home: Home, tasks: list[dict], root: Path, log: Path) -> None:
    """Writes what the gate weighs for each task's prompt and file, as a replay does."""
    replay = Replay(home)
    with log.open("w") as lines:
        for task in tasks:
            folder, session = root / task["project"], task["task"]
            call = HookCall(
                point=HookPoint.PROMPT, agent="", session=session, time=time.time(), folder=str(folder)
            )
            read = ToolCall(name="Read", type=ObservationType.FILE_READ, files=(str(folder / task["file"]),))
            steps = {
                replace(call, ref="prompt", text=task["prompt"]): "",
                replace(call, ref="file", point=HookPoint.AFTER_TOOL, tool=read): f"USER: {task['prompt']}",
            }
            lines.writelines(f"{json.dumps(replay.meet(*step, task['project']))}\n" for step in steps.items())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--show", action="store_true", help="print what was injected")
    parser.add_argument("--log", type=Path, help="only write a log for benchmarks.fit_gate")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    tasks, counts, sizes = tasks_in(options.data), defaultdict(Counter), defaultdict(list)
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root, running_with_cache(Path(root, "home"), options.work) as home:
        history_with(tasks, options.repository, Path(root, HISTORY))
        for project in CHATS:
            Path(root, project).mkdir()
            afterword("import", options.data / f"{project}.jsonl", "--project", project)
        afterword("consolidate")
        if options.log:
            import_repository(Path(root, HISTORY), HISTORY)
            afterword("drain")
            log_weighing(home, tasks, Path(root), options.log)
            return
        for task in tasks:
            with Client(task["project"], timeout=600) as memory:
                given = attempt(home, memory, task, Path(root, task["project"]))
            whole = all(holds("".join(given), fact) for fact in task["facts"])
            misled = not whole and holds("".join(given), task["refused"])
            at_prompt = all(holds(given[1], fact) for fact in task["facts"])
            for name in (task["project"], "all"):
                counts[name].update(tasks=1, whole=int(whole), misled=int(misled), at_prompt=int(at_prompt))
                sizes[name].append(len(given[1] + given[2]))
            if options.show:
                print(f"\n## {task['task']}: whole {whole}, misled {misled}", *given[1:], sep="\n")
    for name, count in sorted(counts.items(), key=lambda each: each[0] == "all"):
        print(
            f"{name}: {count['whole']} of {count['tasks']} whole ({count['at_prompt']} by the prompt alone), "
            f"{count['misled']} misled; median {median(sizes[name]):,.0f} characters"
        )


if __name__ == "__main__":
    main()
