"""Logs how near real prompts come to what their typists said would last, had they saved it.

    python -m benchmarks.saved_statements DATA/prompts LOGS/statements.jsonl

A replay learns too few memories to fit their gate on. Here the labelled statements of a project's earlier
turns are saved, and its later prompts are put to the gate.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from afterword.client import Client
from afterword.shared.model.hook_calls import HookCall, HookPoint
from afterword.shared.serving.gate import Gate

from .harness import DEFAULT_WORK, afterword, corpus, running_with_cache
from .replay import SETTING_CHARS, Replay

PAST = 0.6  # the share of a project's turns that is imported
PROMPTS = 80  # of the rest


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("log", type=Path)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    labels = [json.loads(line) for line in (options.data / "labels.jsonl").read_text().splitlines()]
    with (
        tempfile.TemporaryDirectory() as root,
        running_with_cache(Path(root, "home"), options.work) as home,
        options.log.open("w") as log,
    ):
        replay = Replay(home)
        for project, file in corpus(options.data).items():
            rows = [json.loads(line) for line in file.read_text().splitlines()]
            past = rows[: int(PAST * len(rows))]
            Path(root, "past.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in past))
            afterword("import", Path(root, "past.jsonl"), "--project", project)
            refs = {row.get("ref") for row in past}
            with Client(project, timeout=600) as memory:
                for quote in {
                    each["topic"]: each["quote"] for each in labels if each["ref"] in refs
                }.values():
                    memory.remember(quote)
                memory.drain()
            prompts = [(at, row) for at, row in enumerate(rows) if row["role"] == "user" and at >= len(past)]
            for at, row in prompts[:PROMPTS]:
                call = HookCall(point=HookPoint.PROMPT, agent="", session=row["session"], time=time.time())
                call = replace(call, ref=row["ref"], text=row["text"])
                entry = replay.meet(call, f"AGENT: …{rows[at - 1]['text'][-SETTING_CHARS:]}", project)
                entry["near"] = [each for each in entry["near"] if each["gate"] == Gate.STATEMENT]
                for each in entry["near"]:
                    each["id"] = each["text"]  # a saved memory has another id in each run
                print(json.dumps(entry | {"project": project, "injections": []}), file=log)


if __name__ == "__main__":
    main()
