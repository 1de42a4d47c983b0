"""The time to consolidate 100 new events, on a store and on one ten times larger.

python -m benchmarks.consolidation DATA/coding
"""

import argparse
import shutil
import time
from itertools import islice
from pathlib import Path
from statistics import median

from afterword.client import Client
from afterword.client.connection import connect
from afterword.producers.importing.importer import ImportReport, find_sources, read_sources
from afterword.shared.model.events import Event

from .harness import DEFAULT_WORK, afterword, corpus, load, running

NEW_EVENTS = 100
ROUNDS = 7


def events_in(file: Path, project: str) -> list[Event]:
    report = ImportReport()
    return list(read_sources(find_sources([file], report), project, report, lambda _: None))


def seconds_for(new: list[Event], project: str) -> float:
    with connect() as connection, Client(project) as memory:
        connection.transport.publish((event.to_wire() for event in new), patience=60)
        memory.drain()
        began = time.perf_counter()
        memory.consolidate()
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", type=lambda path: Path(path).resolve())
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    [(project, folder)] = corpus(options.set).items()
    sessions = {file: events_in(file, project) for file in sorted(folder.iterdir())}
    held_out = list(islice((file for file, events in sessions.items() if len(events) >= NEW_EVENTS), ROUNDS))
    rest = [file for file in sessions if file not in held_out]

    medians = []
    for files in (rest[::10], rest):
        root, links = options.work / "consolidation", options.work / "consolidation-sessions"
        for scratch in (root, links):
            shutil.rmtree(scratch, ignore_errors=True)
        links.mkdir(parents=True)
        for file in files:
            (links / file.name).symlink_to(file)
        load(root, [(project, links)], options.work)
        with running(root):
            afterword("consolidate")
            medians.append(median(seconds_for(sessions[file][:NEW_EVENTS], project) for file in held_out))
        stored = sum(len(sessions[file]) for file in files)
        print(f"{stored:>7,} events stored: median {medians[-1] * 1000:.0f} ms")
    print(f"ratio {medians[1] / medians[0]:.2f} x")


if __name__ == "__main__":
    main()
