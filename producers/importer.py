"""Importing files and folders, each in whichever format it turns out to be."""

import itertools
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..shared.errors import InvalidInput
from ..shared.events import Event
from .conversation import ConversationReader
from .jsonl import open_bytes, read_rows
from .readers import READER_OF_AGENT, TranscriptReader

Reader = TranscriptReader | type[ConversationReader]

_READERS: tuple[Reader, ...] = (ConversationReader, *READER_OF_AGENT.values())
_SUFFIXES = tuple(
    kind + packing for kind in (".jsonl", ".ndjson", ".json") for packing in ("", ".gz", ".zst")
)
# What the agents keep beside their transcripts.
_SIDE_FILES = ("*.meta.json", "tmp/*/logs.json", "tmp/*/checkpoint*.json", "tmp/*/checkpoints/*")
_ROWS_TO_RECOGNISE = 50
_KNOWN = (
    "Afterword reads Claude Code, Codex and Gemini CLI transcripts, "
    "and JSON lines with `session`, `role` and `text`"
)


@dataclass(frozen=True)
class Source:
    path: Path
    reader: Reader
    size: int


@dataclass(frozen=True)
class Problem:
    file: str
    reason: str
    line: int | None = None


@dataclass
class ImportReport:
    files: int = 0
    sessions: int = 0
    events: int = 0
    damaged: list[Problem] = field(default_factory=list)  # lines left out
    skipped: list[Problem] = field(default_factory=list)  # files left out


def find_sources(paths: Iterable[Path], report: ImportReport) -> list[Source]:
    """A named file must be readable and known; in a folder, others are reported and passed over."""
    sources: dict[Path, Source] = {}
    for path in paths:
        if not path.exists():
            raise InvalidInput(f"{path} does not exist.")
        if not path.is_dir():
            files = [path, *(file for each in READER_OF_AGENT.values() for file in each.companions(path))]
        elif not (files := sorted(f for f in path.rglob("*") if f.name.lower().endswith(_SUFFIXES))):
            raise InvalidInput(f"{path} holds no .jsonl or .json file. {_KNOWN}.")
        for file in files:
            try:
                if not any(map(file.match, _SIDE_FILES)) and (source := _recognise(file)):
                    sources[file.resolve()] = source
            except InvalidInput as error:
                if file == path:
                    raise InvalidInput(f"{path}: {error}. {_KNOWN}.") from None
                report.skipped.append(Problem(str(file), str(error)))
    if report.skipped and not sources:
        raise InvalidInput(
            f"Nothing to import. {report.skipped[0].file}: {report.skipped[0].reason}. {_KNOWN}."
        )
    return list(sources.values())


def read_sources(
    sources: Iterable[Source], project: str | None, report: ImportReport, advance: Callable[[int], None]
) -> Iterator[Event]:
    """Events that name no folder belong to the current one. `advance` gets each finished file's size.

    One with no time gets it here, where the order is still known: the pools may store batches in any.
    """
    sessions = set()
    here = os.getcwd()
    for source in sources:
        for event in _read(source, report):
            sessions.add(event.session)
            report.events += 1
            when = time.time() if event.time is None else event.time
            yield replace(event, project=project, folder=event.folder or here, time=when)
        report.files += 1
        report.sessions = len(sessions)
        advance(source.size)


def _read(source: Source, report: ImportReport) -> Iterator[Event]:
    def on_damage(line: int, reason: str) -> None:
        report.damaged.append(Problem(str(source.path), reason, line))

    try:
        with open_bytes(source.path) as file:
            yield from source.reader(source.path, on_damage).events(file)
    except OSError as error:
        report.skipped.append(Problem(str(source.path), error.strerror or str(error)))


def _recognise(path: Path) -> Source | None:
    """None for an empty file."""
    faults: list[str] = []

    def on_damage(line: int, reason: str) -> None:
        faults.append(f"line {line} is {reason}")
        if len(faults) > _ROWS_TO_RECOGNISE:
            raise InvalidInput

    if not path.is_file():
        raise InvalidInput("not a regular file")
    rows = 0
    try:
        with open_bytes(path) as file, suppress(InvalidInput):
            for row in itertools.islice(read_rows(file, on_damage), _ROWS_TO_RECOGNISE):
                rows += 1
                if reader := next((each for each in _READERS if each.recognises(row.fields)), None):
                    return Source(path, reader, path.stat().st_size)
    except OSError as error:
        raise InvalidInput(error.strerror or str(error)) from None
    if rows or faults:
        raise InvalidInput("no known format" if rows > len(faults) else f"not JSON lines: {faults[0]}")
    return None
