"""Importing files and folders, each in whichever format it turns out to be."""

import itertools
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import cast

from ...shared.model import limits
from ...shared.model.errors import InvalidInput
from ...shared.model.events import Event
from ...shared.model.own_sessions import without_own_sessions
from ..agents.contract import DatabaseReader, TranscriptReader
from ..agents.registry import AGENTS, database_readers, transcript_readers
from ..history.repository import Repository
from ..reading.jsonl import OnDamage, read_rows, within_damage_limit
from ..reading.sqlite_files import in_short_queries, is_sqlite, tables_of
from ..reading.unpacking import Refused, is_stream, open_bytes
from .conversation import ConversationReader
from .markdown.finding import COMMITTED, committed, histories_of, markdown_reader_of
from .markdown.reading import MarkdownReader
from .reading_order import ImportPart, Opening, newest_first
from .stores.instructions import INSTRUCTIONS, instructions_in
from .stores.reading import Format
from .stores.recognising import format_of_file, format_of_row

RowReader = type[TranscriptReader] | type[ConversationReader]
FileReader = RowReader | type[MarkdownReader]
Reader = FileReader | type[DatabaseReader]

_AGENTS_READERS = tuple(transcript_readers().values())
_READERS: tuple[RowReader, ...] = (ConversationReader, *_AGENTS_READERS)
_SUFFIXES = tuple(kind + packed for kind in (".jsonl", ".ndjson", ".json") for packed in ("", ".gz", ".zst"))
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".vscdb")
_SIDE_FILES = [pattern for reader in _AGENTS_READERS for pattern in reader.side_files]
_ROWS_TO_RECOGNISE = 50
_NOT_THE_PROJECTS_OWN = (".git", "node_modules", ".venv", "venv")
_TITLES = [agent.title for agent in AGENTS.values()]
_KNOWN = (
    f"Afterword reads {', '.join(_TITLES[:-1])} and {_TITLES[-1]} sessions, "
    "SpecStory's and aider's Markdown, "
    "JSON lines with `session`, `role` and `text`, its own exports, CLAUDE.md and AGENTS.md, "
    "the stores of agentmemory, better-memory and FastMemory, and git repositories"
)


@dataclass(frozen=True)
class ImportSource:
    path: Path
    reader: Reader | Format
    size: int


@dataclass(frozen=True)
class ImportProblem:
    file: str
    reason: str
    line: int | None = None


class Abandoned(ImportProblem):
    """A file that went past a limit after a part of it had been read."""


@dataclass
class ImportReport:
    files: int = 0
    sessions: int = 0
    events: int = 0
    damaged: list[ImportProblem] = field(default_factory=list)  # lines left out
    skipped: list[ImportProblem] = field(default_factory=list)  # files left out


class _TooDamaged(Exception):
    """Too many of a file's first lines are damaged to tell its format."""


def find_repositories(paths: Iterable[Path]) -> list[Repository]:
    """Returns those of the paths that are repositories. A folder that only lies in one is none."""
    return list(dict.fromkeys(filter(None, (Repository.at(path) for path in paths if path.is_dir()))))


def find_sources(paths: Iterable[Path], report: ImportReport, *, named: bool = True) -> list[ImportSource]:
    """Returns the files to import. One that the user named must be of a known format; others are noted."""
    sources: dict[Path, ImportSource] = {}
    has_repository = False
    for path in paths:
        if is_stream(path):
            files = [path]
        elif not path.exists():
            raise InvalidInput(f"{path} does not exist.")
        elif not path.is_dir():
            companions = (file for each in _AGENTS_READERS for file in each.companions(path))
            files = [path, *filter(Path.exists, companions)]
        elif Repository.at(path):
            has_repository = True
            sources |= _sources_in_repository(path, report)
            continue
        elif not (files := _files_in(path, path.rglob("*")) + _histories_in(path, report)):
            around = Repository.around(path)
            hint = f" For the commits of its repository, import {around.folder}." if around else ""
            raise InvalidInput(
                f"{path} holds no .jsonl or .json file, nor your own history in Markdown. {_KNOWN}.{hint}"
            )
        for file in files:
            try:
                if source := _source(file, named=named and file == path):
                    sources[file.resolve()] = source
            except InvalidInput as error:
                if named and file == path:
                    known = "" if isinstance(error, Refused) else f" {_KNOWN}."
                    raise InvalidInput(f"{path}: {error}.{known}") from None
                report.skipped.append(ImportProblem(str(file), str(error)))
    if report.skipped and not (sources or has_repository):
        first = report.skipped[0]
        raise InvalidInput(f"Nothing to import. {first.file}: {first.reason}. {_KNOWN}.")
    return _originals_first(list(sources.values()))


def read_sources(
    sources: Iterable[ImportSource], project: str | None, report: ImportReport, advance: Callable[[int], None]
) -> Iterator[Event]:
    """Yields the events of the newest sessions first, and gives `advance` the bytes that are finished.

    An event that names no folder belongs to the current one. One with no time gets it here, where the
    order is still known: the pools may store batches in any.
    """
    sessions = set()
    here = os.getcwd()
    with ExitStack() as databases:
        for part in newest_first(part for each in sources for part in _parts_of(each, report, databases)):
            for event in part.events:
                sessions.add(event.session)
                report.events += 1
                when = time.time() if event.time is None else event.time
                yield replace(event, project=project, folder=event.folder or here, time=when)
            report.sessions = len(sessions)
            advance(part.size)


def _originals_first(sources: list[ImportSource]) -> list[ImportSource]:
    """Lets each agent put its own transcripts in order, in the positions that they hold among the rest."""
    for reader in _AGENTS_READERS:
        own = {each.path: each for each in sources if each.reader is reader and not is_stream(each.path)}
        ordered = iter(reader.originals_first(list(own)))
        sources = [own[next(ordered)] if each.path in own else each for each in sources]
    # Where several hold one session, the first that is read gives its times.
    return sorted(sources, key=lambda each: not _is(each.reader, DatabaseReader))


def _is(reader: Reader | Format, kind: type) -> bool:
    return isinstance(reader, type) and issubclass(reader, kind)


def _source(file: Path, *, named: bool) -> ImportSource | None:
    if any(map(file.match, _SIDE_FILES)) or not (source := _recognise(file, named)):
        return None
    # A store can hold rules for every project, and a folder may be somebody else's.
    if isinstance(source.reader, Format) and source.reader is not INSTRUCTIONS and not named:
        raise InvalidInput("such a file is imported only when it is named")
    return source


def _sources_in_repository(top: Path, report: ImportReport) -> dict[Path, ImportSource]:
    """Returns its instructions and, if it is a folder of transcripts that is kept in git, those too.

    A few transcripts among code are samples, and what is said in them is not the user's word.
    """
    below = []
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in _NOT_THE_PROJECTS_OWN]
        below += [Path(folder, name) for name in names]
    sources: list[ImportSource] = []
    for file in _files_in(top, below):
        with suppress(InvalidInput):  # its other files are its own, and no fault
            sources += filter(None, [_source(file, named=False)])
    transcripts = [each.path for each in sources if each.reader is not INSTRUCTIONS]
    if 2 * len(transcripts) < len(below):
        reason = "a transcript among a repository's code is imported only when it or its folder is named"
        report.skipped += [ImportProblem(str(path), reason) for path in transcripts]
        sources = [each for each in sources if each.reader is INSTRUCTIONS]
    for file in _uncommitted(histories_of(top), report):
        try:
            sources += filter(None, [_source(file, named=False)])
        except InvalidInput as error:
            report.skipped.append(ImportProblem(str(file), str(error)))
    return {each.path.resolve(): each for each in sources}


def _histories_in(folder: Path, report: ImportReport) -> list[Path]:
    """Returns the Markdown histories below a folder. Those of the repositories within it are not named."""
    found = []
    for file in sorted(folder.rglob("*.[mM][dD]")):
        with suppress(OSError, InvalidInput):  # any other Markdown is no fault
            found += [file] if file.is_file() and markdown_reader_of(file) else []
    named = [file for file in found if file.parent in (folder, folder / "history")]
    return named + _uncommitted([file for file in found if file not in named], report)


def _uncommitted(histories: list[Path], report: ImportReport) -> list[Path]:
    foreign = committed(histories)
    report.skipped += [ImportProblem(str(file), COMMITTED) for file in sorted(foreign)]
    return [file for file in histories if file not in foreign]


def _files_in(folder: Path, below: Iterable[Path]) -> list[Path]:
    lines = sorted(file for file in below if file.name.lower().endswith(_SUFFIXES))
    databases = sorted(file for file in folder.glob("*") if file.suffix in _DATABASE_SUFFIXES)
    return lines + databases + instructions_in(folder)


def _parts_of(source: ImportSource, report: ImportReport, databases: ExitStack) -> Iterator[ImportPart]:
    """Yields the file as one part, or a database's sessions. The database stays open in `databases`."""
    if isinstance(source.reader, Format):  # it holds no events
        return
    path, noted_before = source.path, len(report.skipped)
    report.files += 1

    @within_damage_limit
    def on_damage(line: int, reason: str) -> None:
        report.damaged.append(ImportProblem(str(path), reason, line or None))

    def checked(read: Callable[[], Iterator[Event]]) -> Iterator[Event]:
        if any(each.file == str(path) for each in report.skipped[noted_before:]):
            return  # the database has failed at another session
        with _reporting_failure(path, report):
            for event in without_own_sessions(read()):
                if _chars_in(event) <= limits.EVENT_BYTES:
                    yield event
                else:  # no file of lines can hold such an event
                    on_damage(1, f"a message longer than {limits.in_mebibytes(limits.EVENT_BYTES)}")

    if not _is(source.reader, DatabaseReader):
        reader = cast(FileReader, source.reader)
        events = checked(partial(_events_in, path, reader, on_damage))
        yield ImportPart(opening=_opening_of(path, reader), events=events, size=source.size)
        return
    with _reporting_failure(path, report):
        query = databases.enter_context(in_short_queries(path))
        database = cast(type[DatabaseReader], source.reader)(path, query, on_damage)
        for session, active_at in (sessions := database.sessions()).items():
            opening = Opening(time=active_at, marks=(session,))
            events = checked(partial(database.events, session))
            yield ImportPart(opening=opening, events=events, size=source.size // len(sessions))


@contextmanager
def _reporting_failure(path: Path, report: ImportReport) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        report.skipped.append(Abandoned(str(path), str(error)))
    except OSError as error:
        report.skipped.append(ImportProblem(str(path), error.strerror or str(error)))


def _opening_of(path: Path, reader: FileReader) -> Opening:
    # A fault is reported when the file is read.
    with suppress(InvalidInput, OSError):
        for first in _events_in(path, reader, within_damage_limit(lambda line, reason: None)):
            return Opening.of(first)
    return Opening()


def _events_in(path: Path, reader: FileReader, on_damage: OnDamage) -> Iterator[Event]:
    with open_bytes(path) as file:
        yield from reader(path, on_damage).events(file)


def _database_reader_of(path: Path) -> type[DatabaseReader] | None:
    tables = tables_of(path) if is_sqlite(path) else set()
    return next((each for each in database_readers().values() if each.recognises(tables)), None)


def _chars_in(event: Event) -> int:
    parts = [*vars(event).values(), *(vars(event.tool).values() if event.tool else ())]
    return sum(len(part) for part in parts if isinstance(part, str))


def _recognise(path: Path, named: bool) -> ImportSource | None:
    """Returns the file with its reader, or None if it is empty."""
    faults: list[str] = []

    def on_damage(line: int, reason: str) -> None:
        faults.append(f"line {line} is {reason}")
        if len(faults) > _ROWS_TO_RECOGNISE:
            raise _TooDamaged

    piped = named and is_stream(path)
    if not (piped or path.is_file()):
        raise InvalidInput("not a regular file")
    rows = 0
    try:
        size = 0 if piped else path.stat().st_size
        if not piped and (known := _database_reader_of(path) or format_of_file(path)):
            return ImportSource(path, known, size)
        if not path.name.lower().endswith(_SUFFIXES) and (markdown := markdown_reader_of(path)):
            return ImportSource(path, markdown, size)
        with open_bytes(path) as file, suppress(_TooDamaged):
            for row in itertools.islice(read_rows(file, on_damage), _ROWS_TO_RECOGNISE):
                rows += 1
                readers = (each for each in _READERS if each.recognises(row.fields))
                if reader := format_of_row(row.fields) or next(readers, None):
                    return ImportSource(path, reader, size)
    except OSError as error:
        raise InvalidInput(error.strerror or str(error)) from None
    if rows or faults:
        raise InvalidInput("no known format" if rows > len(faults) else f"not JSON lines: {faults[0]}")
    return None
