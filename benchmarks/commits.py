"""The time until a long history is searchable, against `git log --name-only`, and the hooks meanwhile.

    python -m benchmarks.commits [--repository FOLDER]

Without a folder it builds a repository, once. Its messages are real: a seeded sample of the git logs that
Debian's packages ship as changelogs, or of `--logs`. Its paths are those of the installed Python packages.
A commit changes 3 files on average, mostly in one folder, and busy files more often than others. One change
in 20 adds a file, and one in 100 each renames or deletes one. It is then packed as a clone would be.
"""

import argparse
import gzip
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import textwrap
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.metadata import distribution
from pathlib import Path

from afterword.client import Client
from afterword.config.home import Home
from afterword.ops.setup.wiring import hook_command
from afterword.producers.history.due import count_histories_due
from afterword.shared.store.database import open_database, scalar

from .harness import DEFAULT_WORK, afterword, percentiles, running, stack_cpu_seconds

COMMITS = 20_000
FIRST_FILES = 2_500
ROUNDS = 3
HOOK_PAUSE_SECONDS = 0.25
RULE = "Always ask before a deploy"  # each timed hook must bring it, or else it was late
_MESSAGE = re.compile(r"^commit [0-9a-f]{40}.*\n(?:\S.*\n)+\n((?:    .*\n|\n)+)", re.MULTILINE)


def real_messages(logs: list[Path]) -> list[str]:
    """Several packages ship one log, so each commit is taken once."""
    found = {}
    for log in sorted(logs):
        raw = gzip.decompress(log.read_bytes()) if log.suffix == ".gz" else log.read_bytes()
        for entry in _MESSAGE.finditer(raw.decode(errors="replace")):
            found[entry[0][:47]] = textwrap.dedent(entry[1]).strip()
    return list(found.values())


def history(messages: list[str], chance: random.Random) -> Iterator[str]:
    """Yields the commands of `git fast-import`."""
    packages = Path(str(distribution("torch").locate_file("")))
    sources = sorted(str(each.relative_to(packages)) for each in packages.rglob("*.py"))
    start = chance.randrange(len(sources) - 3 * FIRST_FILES)
    unused = chance.sample(sources[start : start + 3 * FIRST_FILES], 3 * FIRST_FILES)
    contents: dict[str, str] = {}
    folders: defaultdict[str, list[str]] = defaultdict(list)
    touched: list[str] = []  # drawing from this makes a file busier the more it was changed

    def write(path: str) -> str:
        if path not in contents:
            folders[os.path.dirname(path)].append(path)
        before = contents.get(path) or (packages / path).read_text(errors="replace")[:4_000]
        contents[path] = f"{before}# {chance.random()}\n"
        touched.append(path)
        return f"M 100644 inline {path}\n{_data(contents[path])}"

    def change(near: str) -> str:
        luck, siblings = chance.random(), folders[os.path.dirname(near)]
        path = chance.choice(siblings if chance.random() < 0.6 else touched)
        if luck < 0.05 or path not in contents:
            return write(unused.pop() if luck < 0.05 else chance.choice(list(contents)))
        if luck < 0.06:
            contents[new := unused.pop()] = contents.pop(path)
            folders[os.path.dirname(new)].append(new)
            return f"R {path} {new}\n"
        if luck < 0.07:
            del contents[path]
            return f"D {path}\n"
        return write(path)

    when = int(time.time()) - COMMITS * 3 * 3_600
    for number, message in enumerate(chance.sample(messages, COMMITS)):
        when += chance.randrange(60, 6 * 3_600 - 120)
        yield f"commit refs/heads/main\ncommitter Dev <dev@example.test> {when} +0000\n{_data(message)}"
        if not number:
            yield from (write(unused.pop()) for _ in range(FIRST_FILES))
        near = chance.choice(touched)
        yield from (change(near) for _ in range(1 + int(chance.expovariate(1 / 2.5))))


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def built(logs: list[Path], work: Path) -> Path:
    folder = work / "history"
    if not (folder / "built").exists():
        if len(messages := real_messages(logs)) < COMMITS:
            raise SystemExit(
                f"The logs hold {len(messages):,} commits. Give more with --logs, or a --repository."
            )
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(["git", "init", "-q", "--initial-branch=main", folder], check=True)
        stream = "".join(history(messages, random.Random(0))).encode()
        subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
        subprocess.run(["git", "repack", "-adfq"], cwd=folder, check=True)
        (folder / "built").touch()
    return folder


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def log_seconds(repository: Path) -> float:
    command = ["git", "log", "--name-only", f"--max-count={COMMITS}"]
    runs = [
        timed(lambda: subprocess.run(command, cwd=repository, stdout=subprocess.DEVNULL, check=True))
        for _ in range(3)
    ]
    return statistics.median(runs)


def hook(home: Home, folder: Path, name: str, **fields: object) -> str:
    payload = {"session_id": uuid.uuid4().hex, "cwd": str(folder), "hook_event_name": name} | fields
    command = hook_command("claude-code", home)
    return subprocess.run(
        command, shell=True, input=json.dumps(payload), capture_output=True, text=True
    ).stdout


class LiveSession(threading.Thread):
    """Sends prompts and calls by turns, in the project that is being read, each of which has a reply."""

    def __init__(self, home: Home, folder: Path) -> None:
        super().__init__()
        self._home, self._folder, self.over = home, folder, threading.Event()
        self.seconds: list[float] = []
        self.late = 0

    def run(self) -> None:
        while not self.over.wait(HOOK_PAUSE_SECONDS):
            began = time.perf_counter()
            if len(self.seconds) % 2:
                call = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}, "tool_use_id": "1"}
                reply = hook(self._home, self._folder, "PreToolUse", **call)
            else:
                reply = hook(
                    self._home, self._folder, "UserPromptSubmit", prompt="Must I ask before a deploy?"
                )
            self.seconds.append(time.perf_counter() - began)
            self.late += RULE not in reply


def by_import(home: Home, repository: Path) -> None:
    afterword("import", repository)


def by_start(home: Home, repository: Path) -> None:
    hook(home, repository, "SessionStart", source="startup")
    with closing(open_database(home.database)) as db:
        while count_histories_due(home) or not scalar(db, "SELECT count(*) FROM histories"):
            time.sleep(0.05)


def measure(read: Callable[[Home, Path], None], repository: Path, *, drain: bool) -> str:
    """Times one reading in a fresh home whose stack is running."""
    with tempfile.TemporaryDirectory() as root, running(Path(root)) as home, Client() as memory:
        memory.remember(RULE, triggers=["bash:deploy"])
        memory.drain()
        hook(home, repository, "UserPromptSubmit", prompt="Is the model loaded?")
        memory.drain()
        before, cpu, load = log_seconds(repository), stack_cpu_seconds(home), os.getloadavg()[0]
        (live := LiveSession(home, repository)).start()
        seconds = timed(lambda: read(home, repository))
        live.over.set()
        cpu = stack_cpu_seconds(home) - cpu
        live.join()
        with closing(open_database(home.database)) as db:
            count = scalar(db, "SELECT count(*) FROM commits")
            oldest = db.execute(
                "SELECT id, title FROM commits JOIN records ON id = record ORDER BY time"
            ).fetchone()
        assert oldest["id"] in [hit.id for hit in memory.search(oldest["title"], 100, mode="keyword")]
        embedded = f"; embedded {timed(memory.drain):.0f} s later" if drain else ""
    return (
        f"{count:,} commits in {seconds:.1f} s against {before:.2f} s: {seconds / before:.1f} x; "
        f"stack CPU {cpu:.1f} s; load {load:.1f} before; {live.late} of {len(live.seconds)} hooks late, "
        "median {:.0f} ms, p95 {:.0f} ms".format(*percentiles(live.seconds))
        + embedded
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repository", type=lambda path: Path(path).resolve())
    parser.add_argument(
        "--logs", type=Path, nargs="+", default=[*Path("/usr/share/doc").glob("*/changelog.gz")]
    )
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--drain", action="store_true", help="Also time the vectors, in the last round.")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    os.chdir(repository := options.repository or built(options.logs, options.work.resolve()))
    for left in reversed(range(options.rounds)):
        print("import:", measure(by_import, repository, drain=False), flush=True)
        print("start: ", measure(by_start, repository, drain=options.drain and not left), flush=True)


if __name__ == "__main__":
    main()
