"""Time, disk and memory as one project grows to 100,000 events, against its first 10,000.

    python -m benchmarks.growth [--events 100000]

The events are invented Claude Code sessions, imported a tenth at a time. Each tenth is timed until it is
drained, so every stage counts, embedding and learning too, and no vector comes from a cache.
"""

import argparse
import random
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from afterword.client import Client
from afterword.config.home import Home
from afterword.shared.store.database import open_database, scalar

from .agents import Agent, sentence
from .harness import afterword, running, stack_cpu_seconds, stack_megabytes

PROJECT = "growth"
PARTS = 10


@dataclass(frozen=True)
class Part:
    events: int
    keyword_seconds: float  # until the import returns, which is when keywords find it all
    seconds: float
    cpu_seconds: float  # of the stack, which depends less on what else the machine does
    disk_bytes: int  # that it added


def write_sessions(folder: Path, events: int, rng: random.Random) -> None:
    folder.mkdir()
    steps = Agent(rng, Path("/nowhere/shop"), folder).steps(lambda: True)
    # A step's rows are written when the next one is asked for.
    for _ in islice((step for step in steps if step.word), events + 1):
        pass


def stored(home: Home) -> tuple[int, int]:
    """Events, and the bytes of the store and its indexes. SQLite's log is left out: its size is capped."""
    with closing(open_database(home.database)) as db:
        size = scalar(db, "PRAGMA page_count") * scalar(db, "PRAGMA page_size")
        events = scalar(db, "SELECT count(*) FROM records WHERE kind = 'observation'")
    files = [*home.keyword_index.glob("*/*.*"), *home.vector_index.iterdir()]
    return events, size + sum(each.stat().st_size for each in files if each.exists())


def take_in(home: Home, memory: Client, folder: Path) -> Part:
    (events, size), cpu, began = stored(home), stack_cpu_seconds(home), time.perf_counter()
    afterword("import", folder, "--project", PROJECT)
    searchable = time.perf_counter()
    memory.consolidate()  # or it would come minutes later, and fall on another part
    memory.drain()
    seconds, cpu, after = time.perf_counter() - began, stack_cpu_seconds(home) - cpu, stored(home)
    return Part(after[0] - events, searchable - began, seconds, cpu, after[1] - size)


def per_event(parts: list[Part]) -> list[float]:
    """Three times in milliseconds, and the disk in kB."""
    scales = {"keyword_seconds": 1e3, "seconds": 1e3, "cpu_seconds": 1e3, "disk_bytes": 1e-3}
    events = sum(part.events for part in parts)
    return [scale * sum(vars(part)[name] for part in parts) / events for name, scale in scales.items()]


def row(label: str, figures: list[float]) -> str:
    return f"{label:<24}" + "".join(f"{figure:>14.2f}" for figure in figures)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--events", type=int, default=100_000)
    size, rng, started = parser.parse_args().events // PARTS, random.Random(0), time.monotonic()
    headings = ("keywords, ms", "drained, ms", "CPU, ms", "disk, kB", "PSS, MB")
    print(f"{'for each event':<24}" + "".join(f"{heading:>14}" for heading in headings))
    parts: list[Part] = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        running(Path(scratch, "home")) as home,
        Client(PROJECT) as memory,
    ):
        memory.drain()
        for number in range(PARTS):
            write_sessions(folder := Path(scratch, str(number)), size, rng)
            parts.append(take_in(home, memory, folder))
            memory.search(sentence(rng))  # so that the query worker holds the project
            label = f"the tenth up to {sum(part.events for part in parts):,}"
            print(f"{row(label, per_event(parts[-1:]))}{stack_megabytes(home):>14.0f}", flush=True)
    first = per_event(parts[:1])
    print(row("all", per_event(parts)))
    for label, later in (("all against the first", parts), ("last against the first", parts[-1:])):
        print(row(label, [figure / base for figure, base in zip(per_event(later), first, strict=True)]))
    print(f"took {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()
