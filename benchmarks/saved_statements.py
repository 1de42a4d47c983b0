"""Logs how near real prompts come to what their typists said would last, had they saved it.

    python -m benchmarks.saved_statements DATA/prompts LOGS/statements.jsonl

A replay learns too few memories to fit their gate on. Here each labelled statement is saved, and each of
the project's prompts is put to the gate, which is shown only the statements of other sessions.
"""

import argparse
import json
import tempfile
from pathlib import Path

from afterword.client import Client
from afterword.shared.model.hook_calls import HookCall, HookPoint
from afterword.shared.serving.gate import Gate

from .harness import DEFAULT_WORK, afterword, corpus, running_with_cache
from .replay import SETTING_CHARS, Replay

PROMPTS = 80  # of each project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("log", type=Path)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    labels = [json.loads(line) for line in (options.data / "labels.jsonl").read_text().splitlines()]
    with (
        tempfile.TemporaryDirectory() as root,
        running_with_cache(Path(root), options.work) as home,
        options.log.open("w") as log,
    ):
        replay = Replay(home)
        for project, file in corpus(options.data).items():
            rows = [json.loads(line) for line in file.read_text().splitlines()]
            sessions = {row.get("ref"): row["session"] for row in rows}
            own = {each["topic"]: each for each in labels if each["project"] == project}.values()
            afterword("import", file, "--project", project)
            with Client(project, timeout=600) as memory:
                said_in = {memory.remember(each["quote"]).id: sessions[each["ref"]] for each in own}
                memory.drain()
            prompts = [(at, row) for at, row in enumerate(rows) if row["role"] == "user"]
            for at, row in prompts[-PROMPTS:]:
                call = HookCall(
                    point=HookPoint.PROMPT, agent="", session=row["session"], time=at, ref=row["ref"], text=row["text"]
                )
                entry = replay.meet(call, f"AGENT: …{rows[at - 1]['text'][-SETTING_CHARS:]}", project)
                entry["near"] = [each for each in entry["near"] if each["gate"] == Gate.STATEMENT]
                entry["near"] = [each for each in entry["near"] if said_in.get(each["id"]) != row["session"]]
                print(json.dumps(entry | {"project": project, "injections": []}), file=log)


if __name__ == "__main__":
    main()
