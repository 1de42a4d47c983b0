"""Importing: transcripts go down the pipeline as events, stores are merged, and repositories are read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..config.settings import current_home, load_settings
from ..config.settings_file import scrub_patterns
from ..producers.history.reading import DROPPED, HistoryReading
from ..producers.history.repository import Repository
from ..producers.importing.importer import (
    Abandoned,
    ImportProblem,
    ImportReport,
    find_repositories,
    find_sources,
    read_sources,
)
from ..producers.importing.stores.export import EXPORT
from ..producers.importing.stores.reading import Format, Reading
from ..producers.importing.stores.shared_file import SHARED_FILE
from ..producers.reading.jsonl import within_damage_limit
from ..shared.model.errors import InvalidInput
from ..shared.model.location import named
from ..shared.projects.locating import locate
from ..shared.projects.running_git import GitFailed
from ..shared.protocol.entries import Entry, RecordEntry
from ..shared.protocol.merging import MergeResult, Previewed
from ..shared.scrub import Scrubber
from .connection import chosen_project, connect
from .merging import Merger
from .sharing import preview_import

PATIENCE_SECONDS = 120

Approve = Callable[[Path, list[Previewed]], None]  # it raises to refuse a shared file


@dataclass(frozen=True)
class Omission:
    """Rows of a store that were left out, all for one reason."""

    what: str
    reason: str
    count: int


@dataclass
class StoreReport:
    """What was read of one export, shared file or other program's store, and what became of it."""

    file: str
    format: str
    read: dict[str, int] = field(default_factory=dict)  # records by kind, and what hangs on them
    fates: dict[MergeResult, int] = field(default_factory=dict)  # programs read the results by this name
    left_out: list[Omission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    whole: bool = True
    preview: list[Previewed] | None = None


@dataclass
class RepositoryReport:
    """What was read of one repository, and what became of it."""

    folder: str
    commits: int = 0
    fates: dict[str, int] = field(default_factory=dict)
    limit: int | None = None  # set if older commits may have been left out


class Importer:
    """One import of some files and folders, with what has become of them so far."""

    def __init__(
        self, paths: Sequence[Path], project: str | None, *, dry_run: bool, named: bool = True
    ) -> None:
        """The paths are not `named` if they were found in the agents' usual places."""
        self._project, self._dry_run = project, dry_run
        self.report = ImportReport()
        self._sources, self._repositories = (
            find_sources(paths, self.report, named=named),
            find_repositories(paths),
        )
        self.has_repositories = bool(self._repositories)
        self.repositories: list[RepositoryReport] = []
        self.transcripts = [each for each in self._sources if not isinstance(each.reader, Format)]
        self.stores: list[StoreReport] = []
        self.results = Counter[str]()  # what became of the transcripts' events

    @property
    def has_stored(self) -> bool:
        """Tells whether any event or commit was new."""
        return bool(self.results["stored"] or any(each.fates.get("stored") for each in self.repositories))

    def merge_stores(self, approve: Approve) -> None:
        for source in self._sources:
            if isinstance(source.reader, Format):
                self.stores.append(self._merge(source.path, source.reader, approve))
                self.report.files += 1

    def publish_transcripts(self, advance: Callable[[int], None]) -> None:
        """Sends the transcripts' events, and gives `advance` the size of each file that is finished."""
        events = read_sources(self.transcripts, chosen_project(self._project), self.report, advance)
        if self._dry_run:
            _exhaust(events)
        else:
            with connect() as connection:
                self.results = connection.transport.publish(
                    (each.to_wire() for each in events), PATIENCE_SECONDS
                )

    def read_repositories(self, on_progress: Callable[[int, int], None]) -> None:
        """Sends the repositories' commits, and tells `on_progress` how many of how many are read."""
        for repository in self._repositories:
            try:
                self.repositories.append(self._read(repository, on_progress))
            except GitFailed as error:
                self.report.skipped.append(Abandoned(str(repository.folder), str(error)))

    def raise_if_incomplete(self) -> None:
        """Fails if a file could not be read to its end, or if nothing could be read at all."""
        report = self.report
        if cut := [store.file for store in self.stores if not store.whole]:
            raise InvalidInput(
                f"{cut[0]} is cut short: its last line is missing. Import a whole copy for the rest."
            )
        if abandoned := [each for each in report.skipped if isinstance(each, Abandoned)]:
            raise InvalidInput(f"{abandoned[0].file} was not read to its end: {abandoned[0].reason}.")
        if report.damaged and not (
            report.events or self.repositories or any(store.read for store in self.stores)
        ):
            raise InvalidInput("Nothing was imported, since no line could be read.")

    def _read(self, repository: Repository, on_progress: Callable[[int, int], None]) -> RepositoryReport:
        done = RepositoryReport(str(repository.folder))
        limit = load_settings(current_home()).commit_limit
        done.commits = len(repository.behind(repository.heads(None), [], limit + 1))
        if done.commits > limit:
            done.commits = done.limit = limit
        if self._dry_run or not done.commits:
            return done
        name = chosen_project(self._project)
        with connect(named(name) if name else locate(done.folder), PATIENCE_SECONDS) as connection:
            reading = HistoryReading(repository, connection.send, limit, anew=True)
            reading.run(on_progress)
        done.fates = dict(+reading.results)
        done.commits = reading.results.total() - reading.results[DROPPED]
        return done

    def _merge(self, path: Path, known: Format, approve: Approve) -> StoreReport:
        @within_damage_limit
        def on_damage(line: int, reason: str) -> None:
            self.report.damaged.append(ImportProblem(str(path), reason, line))

        # AFTERWORD_PROJECT says where one is working, and must not fold a whole export into that.
        into = None if known is EXPORT and self._project is None else chosen_project(self._project)
        reading = Reading(path, into, Scrubber(scrub_patterns(current_home())), on_damage)
        done, read = StoreReport(str(path), known.name, notes=reading.notes), Counter[str]()
        entries: Iterable[Entry] = _counting(known, reading, read)
        if known is SHARED_FILE:
            entries = list(entries)  # what is shown is what is stored, even if the file changes meanwhile
            done.preview = preview_import(entries, into)
            approve(path, done.preview)
        if self._dry_run:
            _exhaust(entries)
        else:
            with connect(timeout=PATIENCE_SECONDS) as connection:
                merger = Merger(connection, known.cause, into)
                merger.merge(entries)
            done.fates = {result: merger.results[result] for result in MergeResult}
            done.notes += merger.notes()
        done.read, done.whole = dict(+read), reading.whole
        done.left_out = [Omission(what, reason, count) for (what, reason), count in reading.left_out.items()]
        return done


def _counting(known: Format, reading: Reading, read: Counter[str]) -> Iterator[Entry]:
    try:
        for entry in known.read(reading):
            if isinstance(entry, RecordEntry):
                read.update(
                    {entry.kind.value: 1, "rating": len(entry.ratings), "trigger": len(entry.triggers)}
                )
            yield entry
    except InvalidInput as error:
        raise InvalidInput(f"{reading.path}: {error}.") from None


def _exhaust(items: Iterable[object]) -> None:
    for _ in items:
        pass
