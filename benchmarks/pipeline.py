"""The pipeline's speed, each figure against a baseline taken in the same run.

    python -m benchmarks.pipeline DATA/coding

Needs a machine that is otherwise idle.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import closing
from pathlib import Path

from afterword.client import Client
from afterword.config.home import Home
from afterword.config.settings import Settings
from afterword.ops.setup.wiring import hook_command
from afterword.producers.reading.unpacking import open_bytes
from afterword.shared.embedding.chunks import chunks_of
from afterword.shared.store.database import open_database
from afterword.shared.store.records import records_by_seq

from .harness import afterword, corpus, percentiles, running

HOOK_RUNS = 200
PROBES = 40
EMBEDDED_TEXTS = 2_000
_PLAIN_ENCODE = """import json, sys, time, torch
import afterword.shared.embedding.encoders  # which switches telemetry off
from sentence_transformers import SentenceTransformer
torch.set_num_threads(int(sys.argv[2]))
model, texts = SentenceTransformer(sys.argv[1], device="cpu"), json.load(sys.stdin)
model.encode(texts[:8])
began = time.perf_counter()
model.encode(texts)
print(time.perf_counter() - began)"""


def payload(word: str) -> bytes:
    call = {"tool_name": "Bash", "tool_input": {"command": f"make {word}"}, "tool_use_id": word}
    event = {"session_id": "benchmark", "cwd": "/nowhere/live", "hook_event_name": "PostToolUse"}
    return json.dumps(event | call | {"tool_response": {"stdout": "building a target\n" * 100}}).encode()


def run(command: str, stdin: bytes) -> float:
    began = time.perf_counter()
    subprocess.run(command, shell=True, input=stdin, check=True)
    return time.perf_counter() - began


def hook_time(home: Home) -> str:
    commands = (f"{shlex.quote(sys.executable)} -I -S -c pass || true", hook_command("claude-code", home))
    pairs = []
    for _ in range(HOOK_RUNS):
        pairs.append([run(command, payload(uuid.uuid4().hex)) for command in commands])
        time.sleep(0.25)  # the pipeline's own work on the event must not fall on the next bare start
    (bare, _), (hook, _) = map(percentiles, zip(*pairs, strict=True))
    return f"median {hook:.1f} ms against {bare:.1f} ms: {hook / bare:.2f} x"


def until_searchable(home: Home, going_on) -> str:
    seconds = []
    with Client("live") as memory:
        while going_on(len(seconds)):
            word, began = uuid.uuid4().hex, time.perf_counter()
            run(hook_command("claude-code", home), payload(word))
            while not any(hit.ref == word for hit in memory.search(word, 1, mode="keyword")):
                time.sleep(0.04)
            seconds.append(time.perf_counter() - began)
            time.sleep(0.2)
    return "median {:.0f} ms, p95 {:.0f} ms of {}".format(*percentiles(seconds), len(seconds))


def parse_time(paths: list[Path]) -> float:
    began = time.perf_counter()
    for file in (file for path in paths for file in ([path] if path.is_file() else path.iterdir())):
        with open_bytes(file) as lines:
            for line in lines:
                try:  # noqa: SIM105 - `suppress` would slow the baseline
                    json.loads(line)
                except ValueError:
                    pass
    return time.perf_counter() - began


def import_all(entries: dict[str, Path]) -> float:
    began = time.perf_counter()
    for project, path in entries.items():
        afterword("import", path, "--project", project)  # returns once keywords find it all
    return time.perf_counter() - began


def sample_pieces(home: Home) -> list[str]:
    with closing(open_database(home.database)) as db:
        records = records_by_seq(db, [seq for (seq,) in db.execute("SELECT seq FROM records")])
    pieces = sorted({piece for record in records.values() for piece in chunks_of(record)})
    return random.Random(0).sample(pieces, min(EMBEDDED_TEXTS, len(pieces)))


def embedding_speed(texts: list[str], scratch: Path) -> str:
    """The pipeline's time runs from the start of the import, so it includes every other stage too."""
    file, settings = scratch / "texts.jsonl", Settings()
    file.write_text(
        "".join(json.dumps({"session": "s", "role": "assistant", "text": t}) + "\n" for t in texts)
    )
    with running(scratch / "embedding"), Client() as memory:
        memory.drain()
        began = time.perf_counter()
        import_all({"texts": file})
        memory.drain()
        ours = time.perf_counter() - began
    command = [sys.executable, "-c", _PLAIN_ENCODE, settings.model, str(settings.embed_threads)]
    plain = float(subprocess.run(command, input=json.dumps(texts), text=True, capture_output=True).stdout)
    return (
        f"{len(texts) / ours:.0f} against {len(texts) / plain:.0f} texts/s "
        f"on {settings.embed_threads} threads: {plain / ours:.2f} x"
    )


def report(label: str, figure: str) -> None:
    print(f"{label:<34} {figure}", flush=True)


def time_the_import(entries: dict[str, Path]) -> None:
    afterword("drain")
    baseline = sorted(parse_time(list(entries.values())) for _ in range(3))[1]
    began = time.perf_counter()
    searchable = import_all(entries)
    afterword("drain")
    for goal, taken in (("searchable", searchable), ("embedded", time.perf_counter() - began)):
        report(f"import until {goal}", f"{taken:.1f} s against {baseline:.2f} s: {taken / baseline:.1f} x")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", type=lambda path: Path(path).resolve())
    parser.add_argument("--only-import", action="store_true", help="measure nothing but the import")
    options = parser.parse_args()
    entries = corpus(options.set)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.only_import:
            with running(scratch / "corpus"):
                time_the_import(entries)
            return
        with running(scratch / "live") as home:
            afterword("drain")
            report("hook", hook_time(home))
            report("hook to searchable", until_searchable(home, lambda done: done < PROBES))
            importing = threading.Thread(target=import_all, args=(entries,))
            importing.start()
            report("hook to searchable, importing", until_searchable(home, lambda _: importing.is_alive()))
        with running(scratch / "corpus") as home:
            time_the_import(entries)
            texts = sample_pieces(home)
        report("embedding", embedding_speed(texts, scratch))


if __name__ == "__main__":
    main()
