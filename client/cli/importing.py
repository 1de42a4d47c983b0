"""The `import` command."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...shared.model.errors import Unavailable
from ...shared.protocol.merging import MergeResult, Previewed
from ...shared.text.counts import counted
from ..importing import Importer, RepositoryReport, StoreReport
from ..transport.team import LEFT_OUT
from .options import AsJson
from .output import complain, print_json, say
from .past_sessions import choose_past_sessions
from .progress import IN_THE_BACKGROUND, follow_embedding, is_watched, progress_bar
from .sharing import ask_to_accept, show_preview

PROBLEMS_SHOWN = 20
_TO_FINISH = "Run the import again to finish it; nothing is stored twice."
_RESULTS = {
    "stored": "stored",
    "folded": "folded as repeats",
    "known": "already stored",
    "forgotten": "forgotten earlier",
    "set_aside": "set aside",
    LEFT_OUT: "left out, since the team does not have their project",
}
_EVENT_RESULTS = _RESULTS | {"paused": "made during a pause"}
_COMMIT_RESULTS = _EVENT_RESULTS | {"dropped": "removed, being on no branch any more"}
_MERGE_RESULTS = {
    MergeResult.STORED: "stored",
    MergeResult.UPDATED: "updated",
    MergeResult.MOVED: "moved out of the general scope",
    MergeResult.KNOWN: "already stored",
    MergeResult.KEPT: "left as this home has them",
    MergeResult.FORGOTTEN: "forgotten earlier",
    MergeResult.WITHDRAWN: "archived, being no longer in the file",
}


def import_paths(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="PATH",
            help="Repositories, folders or files, plain, gzip or zstd; - is standard input.",
        ),
    ] = None,
    project: Annotated[
        str | None, Option(help="The project for all of it. Default: each session's own folder's.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Read and count, but store nothing.")] = False,
    yes: Annotated[
        bool, Option("--yes", help="Accept a shared file, or the sessions found, unasked.")
    ] = False,
    no_wait: Annotated[
        bool, Option("--no-wait", help="On a terminal too, return once keywords find everything.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import transcripts, a repository's commits, exports, shared files or other memories. Safe to repeat."""

    chosen = paths or choose_past_sessions(take_all=dry_run or yes, as_json=as_json)
    importer = Importer(chosen, project, dry_run=dry_run, named=bool(paths))
    run_import(importer, dry_run=dry_run, yes=yes, as_json=as_json)
    if as_json or not importer.has_stored:
        return
    if is_watched() and not no_wait:
        follow_embedding()
    else:
        say(IN_THE_BACKGROUND)


def run_import(
    importer: Importer, *, dry_run: bool = False, yes: bool = False, as_json: bool = False
) -> None:
    """Imports until keywords find everything, and says what became of it."""

    def approve(path: Path, preview: list[Previewed]) -> None:
        show_preview(path, preview)
        if not (dry_run or yes):
            ask_to_accept(preview)

    try:
        importer.merge_stores(approve)
        if has_events := bool(importer.transcripts or not (importer.stores or importer.has_repositories)):
            _publish_with_progress(importer, "Reading" if dry_run else "Importing")
        if importer.has_repositories:
            with progress_bar() as bar:
                task = bar.add_task("Reading commits", total=None)
                importer.read_repositories(lambda read, total: bar.update(task, completed=read, total=total))
    except Unavailable as error:
        raise Unavailable(f"{error} {_TO_FINISH}") from error
    except KeyboardInterrupt:
        if not dry_run:
            complain(f"What was imported so far is kept. {_TO_FINISH}")
        raise
    if as_json:
        totals = Counter(importer.results)
        for store in importer.stores:
            totals.update(store.fates)
        for repository in importer.repositories:
            totals.update(repository.fates)
        more = {"dry_run": dry_run, "stores": importer.stores, "repositories": importer.repositories}
        print_json(vars(importer.report) | {result: totals[result] for result in _RESULTS} | more)
    else:
        for store in importer.stores:
            _print_store(store, dry_run)
        if has_events:
            _print_events(importer, dry_run)
        for repository in importer.repositories:
            _print_repository(repository, dry_run)
        if importer.has_stored:
            say("Keywords find them now.")
        _print_problems(importer)
    importer.raise_if_incomplete()


def _publish_with_progress(importer: Importer, title: str) -> None:
    with progress_bar() as bar:
        task = bar.add_task(title, total=sum(source.size for source in importer.transcripts))
        importer.publish_transcripts(lambda size: bar.advance(task, size))


def _print_store(done: StoreReport, dry_run: bool) -> None:
    read = ", ".join(counted(count, noun) for noun, count in done.read.items())
    say(f"{'Would import' if dry_run else 'Read'} {done.file} ({done.format}): {read or 'no records'}.")
    if outcome := _outcome(done.fates, _MERGE_RESULTS):
        say(f"  Records: {outcome}.")
    for each in done.left_out:
        say(f"  Left out {each.count:,} of its {each.what}: {each.reason}.")
    for note in done.notes:
        say(f"  {note}")


def _print_events(importer: Importer, dry_run: bool) -> None:
    report, results = importer.report, importer.results
    read = f"{counted(report.events, 'event')} of {counted(report.sessions, 'session')}"
    read += f" in {counted(len(importer.transcripts), 'file')}"
    outcome = _outcome(results, _EVENT_RESULTS)
    say(f"Would import {read}." if dry_run else f"Read {read}: {outcome or 'nothing to store'}.")


def _print_repository(done: RepositoryReport, dry_run: bool) -> None:
    read = f"{counted(done.commits, 'commit')} of {done.folder}"
    outcome = _outcome(done.fates, _COMMIT_RESULTS)
    say(f"Would import {read}." if dry_run else f"Read {read}: {outcome or 'nothing to store'}.")
    if done.limit:
        say("  Older commits were left out. Raise the setting `commit_limit` to read more.")


def _outcome(counts: Mapping[Any, int], wordings: Mapping[Any, str]) -> str:
    return ", ".join(
        f"{counts[result]:,} {words}" for result, words in wordings.items() if counts.get(result)
    )


def _print_problems(importer: Importer) -> None:
    for problems, noun in ((importer.report.damaged, "damaged line"), (importer.report.skipped, "file")):
        if problems:
            complain(f"Left out {counted(len(problems), noun)}:")
        for problem in problems[:PROBLEMS_SHOWN]:
            complain(f"  {problem.file}{f':{problem.line}' if problem.line else ''}: {problem.reason}")
        if len(problems) > PROBLEMS_SHOWN:
            complain("  and more, which --json lists.")
