"""The `import` command."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from ...producers.agents.registry import transcript_readers
from ...producers.importing.importer import Abandoned, ImportReport, ImportSource, find_sources, read_sources
from ...producers.importing.stores.export import EXPORT
from ...producers.importing.stores.reading import Format
from ...shared.model.errors import InvalidInput, Unavailable
from ..connection import chosen_project, connect
from ..transport.team import LEFT_OUT
from .importing_stores import PATIENCE_SECONDS, import_store, print_store_report
from .output import AsJson, complain, console, counted, print_json, say

PROBLEMS_SHOWN = 20
_RESULTS = {
    "stored": "stored",
    "folded": "folded as repeats",
    "known": "already stored",
    "forgotten": "forgotten earlier",
    "set_aside": "set aside",
    LEFT_OUT: "left out, since the team does not have their project",
}


def import_paths(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Files or folders, plain, gzip or zstd; - is standard input."
        ),
    ] = None,
    project: Annotated[
        str | None, typer.Option(help="The project for all of it. Default: each session's own folder's.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Read and count, but store nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept a shared file's memories unasked.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import transcripts, conversations, exports, shared files or other memories. Safe to repeat."""
    report, results, stores = ImportReport(), Counter[str](), []
    sources = find_sources(paths or _offer_usual_folders(dry_run, as_json), report)
    transcripts = [each for each in sources if not isinstance(each.reader, Format)]
    try:
        for source in sources:
            if isinstance(known := source.reader, Format):
                # AFTERWORD_PROJECT says where one is working, and must not fold a whole export into that.
                into = None if known is EXPORT and project is None else chosen_project(project)
                stores.append(import_store(source.path, known, into, report, dry_run=dry_run, yes=yes))
        if transcripts or not stores:
            results = _import_events(transcripts, chosen_project(project), report, dry_run)
    except Unavailable as error:
        raise Unavailable(f"{error} Run the import again to finish it; nothing is stored twice.") from error
    if as_json:
        totals = sum((Counter(store.fates) for store in stores), results)
        more = {"dry_run": dry_run, "stores": [asdict(store) for store in stores]}
        print_json(asdict(report) | {result: totals[result] for result in _RESULTS} | more)
    else:
        for store in stores:
            print_store_report(store, dry_run)
        if transcripts or not stores:
            _print_events(report, len(transcripts), results, dry_run)
        _print_problems(report)
    if cut := [store.file for store in stores if not store.whole]:
        raise InvalidInput(
            f"{cut[0]} is cut short: its last line is missing. Import a whole copy for the rest."
        )
    if abandoned := [each for each in report.skipped if isinstance(each, Abandoned)]:
        raise InvalidInput(f"{abandoned[0].file} was not read to its end: {abandoned[0].reason}.")
    if report.damaged and not (report.events or any(store.read for store in stores)):
        raise InvalidInput("Nothing was imported, since no line could be read.")


def _import_events(
    sources: list[ImportSource], project: str | None, report: ImportReport, dry_run: bool
) -> Counter[str]:
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(
            "Reading" if dry_run else "Importing", total=sum(source.size for source in sources)
        )
        events = read_sources(sources, project, report, lambda size: bar.advance(task, size))
        if dry_run:
            for _ in events:
                pass
            return Counter()
        with connect() as connection:
            return connection.transport.publish((event.to_wire() for event in events), PATIENCE_SECONDS)


def _offer_usual_folders(dry_run: bool, as_json: bool) -> list[Path]:
    usual = {reader.title: reader.usual_files() for reader in transcript_readers().values()}
    offers = {
        f"{folder} holds {counted(len(files), f'{title} session')}.": files
        for title, (folder, files) in usual.items()
        if files
    }
    if not offers:
        folders = ", ".join(str(folder) for folder, _ in usual.values())
        raise InvalidInput(f"No path was given, and there are no transcripts in {folders}.")
    if not dry_run and not sys.stdin.isatty():
        offer = "\n".join((*offers, "To import them, give the folder as the path."))
        if as_json:
            raise InvalidInput(offer)
        say(offer)
        raise typer.Exit
    chosen = {
        file.parent
        for found, files in offers.items()
        if dry_run or typer.confirm(f"{found} Import them?", default=True, err=True)
        for file in files
    }
    if not chosen:
        raise typer.Exit
    return sorted(chosen)


def _print_events(report: ImportReport, files: int, results: Counter[str], dry_run: bool) -> None:
    read = f"{counted(report.events, 'event')} of {counted(report.sessions, 'session')}"
    read += f" in {counted(files, 'file')}"
    outcome = ", ".join(
        f"{results[result]:,} {words}" for result, words in _RESULTS.items() if results[result]
    )
    say(f"Would import {read}." if dry_run else f"Read {read}: {outcome or 'nothing to store'}.")
    if results["stored"]:
        say("Keywords find them now. Embedding goes on in the background; `afterword drain` waits for it.")


def _print_problems(report: ImportReport) -> None:
    for problems, noun in ((report.damaged, "damaged line"), (report.skipped, "file")):
        if problems:
            complain(f"Left out {counted(len(problems), noun)}:")
        for problem in problems[:PROBLEMS_SHOWN]:
            complain(f"  {problem.file}{f':{problem.line}' if problem.line else ''}: {problem.reason}")
        if len(problems) > PROBLEMS_SHOWN:
            complain("  and more, which --json lists.")
