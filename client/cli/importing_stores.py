"""The part of `import` that merges exports, shared files and other programs' memories."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...config.settings import current_home
from ...config.settings_file import scrub_patterns
from ...producers.importing.importer import ImportProblem, ImportReport
from ...producers.importing.stores.reading import Format, Reading
from ...producers.importing.stores.shared_file import SHARED_FILE
from ...producers.reading.jsonl import within_damage_limit
from ...shared.model.errors import InvalidInput
from ...shared.protocol.entries import Entry, RecordEntry
from ...shared.protocol.merging import MergeResult
from ...shared.scrub import Scrubber
from ..connection import connect
from ..merging import Merger
from . import sharing
from .output import counted, say

PATIENCE_SECONDS = 120

_RESULTS = {
    MergeResult.STORED: "stored",
    MergeResult.UPDATED: "updated",
    MergeResult.MOVED: "moved out of the general scope",
    MergeResult.KNOWN: "already stored",
    MergeResult.KEPT: "left as this home has them",
    MergeResult.FORGOTTEN: "forgotten earlier",
    MergeResult.WITHDRAWN: "archived, being no longer in the file",
}


@dataclass
class StoreReport:
    file: str
    format: str
    read: dict[str, int] = field(default_factory=dict)  # records by kind, and what hangs on them
    fates: dict[str, int] = field(default_factory=dict)  # counts by result; programs read this name
    left_out: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    whole: bool = True
    preview: list[dict[str, Any]] | None = None


def import_store(
    path: Path, known: Format, project: str | None, report: ImportReport, *, dry_run: bool, yes: bool
) -> StoreReport:
    @within_damage_limit
    def on_damage(line: int, reason: str) -> None:
        report.damaged.append(ImportProblem(str(path), reason, line))

    reading = Reading(path, project, Scrubber(scrub_patterns(current_home())), on_damage)
    done, read = StoreReport(str(path), known.name, notes=reading.notes), Counter[str]()
    entries: Iterable[Entry] = _counting(known, reading, read)
    if known is SHARED_FILE:
        entries = list(entries)  # what is shown is what is stored, even if the file changes meanwhile
        done.preview = sharing.preview_of(entries, project)
        sharing.show_preview(path, done.preview)
        if not (dry_run or yes or sharing.agreed_to(done.preview)):
            raise InvalidInput("Nothing was imported.")
    if dry_run:
        for _ in entries:
            pass
    else:
        with connect(timeout=PATIENCE_SECONDS) as connection:
            merger = Merger(connection, known.cause, project)
            merger.merge(entries)
        done.fates = {result: merger.results[result] for result in _RESULTS}
        done.notes += [
            f"Its project {name} is called {here.name} here."
            for name, here in merger.projects.items()
            if name != here.name
        ]
        done.notes += [
            f"Its project {name} was left out, since the team does not have it."
            for name in sorted(merger.left_out)
        ]
    done.read, done.whole = dict(+read), reading.whole
    done.left_out = [
        {"what": what, "reason": reason, "count": count} for (what, reason), count in reading.left_out.items()
    ]
    report.files += 1
    return done


def print_store_report(done: StoreReport, dry_run: bool) -> None:
    read = ", ".join(counted(count, noun) for noun, count in done.read.items()).replace("memorys", "memories")
    say(f"{'Would import' if dry_run else 'Read'} {done.file} ({done.format}): {read or 'no records'}.")
    if outcome := ", ".join(
        f"{count:,} {_RESULTS[MergeResult(result)]}" for result, count in done.fates.items() if count
    ):
        say(f"  Records: {outcome}.")
    for each in done.left_out:
        say(f"  Left out {each['count']:,} of its {each['what']}: {each['reason']}.")
    for note in done.notes:
        say(f"  {note}")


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
