"""Logs how near prompts come to saved memories, since a replay learns too few to fit their gate on.

    python -m benchmarks.saved_statements LOGS/written.jsonl
    python -m benchmarks.saved_statements LOGS/statements.jsonl --real DATA/prompts

The first takes model-written memories and prompts. The second saves the labelled statements of each real
project's earlier turns, and puts its later prompts to the gate.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from afterword.client import Client
from afterword.shared.model.hook_calls import HookCall, HookPoint
from afterword.shared.serving.gate import Gate

from .harness import DEFAULT_WORK, afterword, corpus, running_with_cache
from .replay import SETTING_CHARS, Replay

WRITTEN = Path(__file__).parent / "data" / "written_memories.txt"
PAST = 0.6  # the share of a real project's turns that is imported
PROMPTS = 80  # of the rest


@dataclass(frozen=True)
class Trial:
    project: str
    memories: list[str]
    prompts: list[tuple[dict, str]]  # each row of a conversation, with what came before it
    past: list[dict]


def real_trials(data: Path) -> Iterator[Trial]:
    labels = [json.loads(line) for line in (data / "labels.jsonl").read_text().splitlines()]
    for project, file in corpus(data).items():
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        cut = int(PAST * len(rows))
        refs = {row.get("ref") for row in rows[:cut]}
        quotes = {each["topic"]: each["quote"] for each in labels if each["ref"] in refs}
        later = [at for at in range(cut, len(rows)) if rows[at]["role"] == "user"][:PROMPTS]
        prompts = [(rows[at], f"AGENT: …{rows[at - 1]['text'][-SETTING_CHARS:]}") for at in later]
        yield Trial(project, list(quotes.values()), prompts, rows[:cut])


def written_trials() -> Iterator[Trial]:
    for number, block in enumerate(WRITTEN.read_text().split("\n=\n")[1:]):
        lines = [line.split("\t") for line in block.strip().splitlines()]
        rows = [{"session": text, "ref": str(number), "text": text} for kind, text in lines if kind == "P"]
        memories = [text for kind, text in lines if kind == "M"]
        yield Trial(f"written-{number}", memories, [(row, "") for row in rows], [])


def entries_of(trial: Trial, replay: Replay, scratch: Path) -> Iterator[dict]:
    if trial.past:
        scratch.write_text("".join(f"{json.dumps(row)}\n" for row in trial.past))
        afterword("import", scratch, "--project", trial.project)
    with Client(trial.project, timeout=600) as memory:
        for text in trial.memories:
            memory.remember(text)
        memory.drain()
    for row, before in trial.prompts:
        said = {name: row[name] for name in ("session", "ref", "text")}
        entry = replay.meet(
            HookCall(point=HookPoint.PROMPT, agent="", time=time.time(), **said), before, trial.project
        )
        # A saved memory has another id in each run.
        near = [each | {"id": each["text"]} for each in entry["near"] if each["gate"] == Gate.STATEMENT]
        yield entry | {"project": trial.project, "near": near, "injections": []}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("log", type=Path)
    parser.add_argument("--real", type=Path)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as root,
        running_with_cache(Path(root, "home"), options.work) as home,
        options.log.open("w") as log,
    ):
        replay = Replay(home)
        for trial in real_trials(options.real) if options.real else written_trials():
            log.writelines(
                f"{json.dumps(each)}\n" for each in entries_of(trial, replay, Path(root, "past.jsonl"))
            )


if __name__ == "__main__":
    main()
