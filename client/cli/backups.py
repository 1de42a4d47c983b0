"""The commands that copy the store, put a copy back, and save what is left of a damaged one."""

import shlex
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...config.home import Home
from ...config.settings import current_home, load_settings
from ...ops.backups import copies, salvaging
from ...ops.stack import lifecycle
from ...ops.stack.deployment import deployment_of
from ...shared.model.errors import InvalidInput
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from .options import AsJson
from .output import complain, print_json, report, say
from .portability import home_with_store, mention_spool

_MEMORIES_SHOWN, _LINE_CHARS = 20, 90
_LOST_WITH = {  # what it means for the user that rows of these tables lost columns
    "projects": "A name from before a rename or a merge may no longer lead to its project. "
    "If so, run: afterword projects merge OLD_NAME NAME",
    "sessions": "They have lost their folder and author, and whether they were forgotten as a whole.",
}


def backup(
    file: Annotated[
        Path | None, Argument(metavar="FILE", help="Default: a dated file in your home folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the store, the settings and the knowledge base into one file. The stack may be running."""
    home, file = home_with_store(), file or Path.home()
    if file.is_dir():
        file /= time.strftime("afterword-%Y%m%d-%H%M%S.db")
    with _cleaning_up_on_signals():
        made = copies.back_up(home, file.absolute())
    mention_spool(home)
    files = f" and {counted(len(made.files), 'file')}" if made.files else ""
    report(as_json, made, f"Backed up {counted(made.records, 'record')}{files} to {made.file}.")


def restore(
    file: Annotated[Path, Argument(metavar="FILE")],
    forgotten: Annotated[
        bool, Option("--forgotten", help="Keep the store, and bring back what was forgotten but not purged.")
    ] = False,
    missing: Annotated[
        bool, Option("--missing", help="Keep the store, and add what it has lost or never had.")
    ] = False,
    project: Annotated[str | None, Option(help="With those two: only this project's records.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="With those two: change nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Replace the store with a backup. The replaced one is kept, and what was forgotten stays forgotten."""
    if (project is not None or dry_run) and not (forgotten or missing):
        raise InvalidInput("--project and --dry-run need --forgotten or --missing.")
    copies.check(file)
    if not (forgotten or missing):
        return _replace_store(current_home(), file, as_json)
    home = home_with_store()
    with _cleaning_up_on_signals():
        done = copies.bring_back(
            home, file, forgotten=forgotten, missing=missing, project=project, dry_run=dry_run
        )
    if done.records and not dry_run and lifecycle.should_run(home):
        lifecycle.bring_up_and_index(home)
    if as_json:
        return print_json(done)
    return _describe_brought_back(done, dry_run)


def salvage(as_json: AsJson = False) -> None:
    """Save all that can be read of a damaged store into a whole one. The damaged file is kept."""
    home = home_with_store()
    should_run = lifecycle.should_run(home)
    with _cleaning_up_on_signals():
        done = salvaging.salvage(home)
    if as_json:
        print_json(done)
    else:
        _describe_salvaged(done)
    if done.damaged_store and should_run:
        lifecycle.bring_up_and_index(home)


def _replace_store(home: Home, file: Path, as_json: bool) -> None:
    deployment, should_run = deployment_of(home, load_settings(home)), lifecycle.should_run(home)
    with _cleaning_up_on_signals(), deployment.replacing_store() as moves:
        done = copies.restore(home, file)
    if done.still_forgotten is None:
        complain("The replaced store cannot be read, so what was forgotten since the backup is back.")
    elif done.may_have_returned:
        complain("A part of the replaced store cannot be read, so some of what you forgot may be back.")
    if as_json:
        print_json(done)
    else:
        _describe_restored(done, file)
        if moves:
            say(f"This machine keeps the store of {deployment.role.server} from now on.")
    if should_run:
        lifecycle.bring_up_and_index(home)


def _describe_restored(done: copies.Restored, file: Path) -> None:
    say(f"Restored {counted(done.records, 'record')}. The indexes are rebuilt from them.")
    if done.still_forgotten:
        say(f"Left out {counted(len(done.still_forgotten), 'record')} that you forgot since the backup.")
    if done.can_come_back:
        say(
            f"To bring back the {done.can_come_back:,} that you did not purge, run: "
            f"afterword restore {shlex.quote(str(file))} --forgotten"
        )
    for names, words in ((done.files_restored, "Put back"), (done.files_kept, "Kept your own, differing")):
        if names:
            say(f"{words}: {', '.join(names)}.")
    if done.replaced_store:
        say(f"The replaced store is {done.replaced_store}.")
        if done.left_behind:
            say(
                f"It has {counted(done.left_behind, 'record')} that the backup lacks. To add those, run: "
                f"afterword restore {shlex.quote(done.replaced_store)} --missing"
            )


def _describe_brought_back(done: copies.BroughtBack, dry_run: bool) -> None:
    verb = "Would bring" if dry_run else "Brought"
    say(f"{verb} back {counted(len(done.records), 'record')}. The store keeps all that it had.")
    for record, text in list(done.memories.items())[:_MEMORIES_SHOWN]:
        say(f"  {record}  {one_line(text, _LINE_CHARS)}")
    if len(done.memories) > _MEMORIES_SHOWN:
        say(f"  and {len(done.memories) - _MEMORIES_SHOWN:,} more, which --json lists")
    if done.purged:
        say(f"Left out {counted(done.purged, 'record')} that you purged, or forgot with an older version.")


def _describe_salvaged(done: salvaging.Salvaged) -> None:
    if not done.damaged_store:
        return say(f"The store is whole, with {counted(done.records, 'record')}, so nothing was changed.")
    say(f"Saved {counted(done.records, 'record')} into a new store. The indexes are rebuilt from them.")
    for records, words in ((done.lost_records, "Lost"), (done.cut_records, "Lost the end of the text of")):
        if records:
            more = ", and more that --json lists" if len(records) > _MEMORIES_SHOWN else ""
            say(f"{words} {counted(len(records), 'record')}: {', '.join(records[:_MEMORIES_SHOWN])}{more}.")
    tables = [
        f"{table} ({'an unknown number' if count is None else f'{count:,}'})"
        for table, count in done.lost_rows.items()
    ]
    if tables:
        say(f"Rows were lost from these tables: {', '.join(tables)}.")
    elif not (done.lost_records or done.cut_records or done.partial_rows):
        say("Nothing was lost.")
    for table, count in done.partial_rows.items():
        say(f"Only a part of {counted(count, 'row')} of {table} could be saved.")
        if table in _LOST_WITH:
            say(_LOST_WITH[table])
    if "identities" in done.lost_rows:
        say("Tombstones may be among them, so an import could bring back something that you forgot.")
    if done.lost_records or "records" in done.lost_rows:
        say("To get records back, import their transcripts, or run: afterword restore BACKUP --missing")
    return say(
        f"The damaged file is kept as {done.damaged_store}. "
        "A purge or a stricter scrubber cuts it down to what can be read."
    )


@contextmanager
def _cleaning_up_on_signals() -> Iterator[None]:
    """Makes a closed terminal or a `kill` end the block as Ctrl-C does, unless `nohup` is in force."""
    ending = [each for each in (signal.SIGHUP, signal.SIGTERM) if signal.getsignal(each) == signal.SIG_DFL]

    def end(number: int, _: object) -> None:
        for each in ending:  # a closing terminal sends two, and the second must not stop the cleaning up
            signal.signal(each, signal.SIG_IGN)
        sys.exit(128 + number)

    for each in ending:
        signal.signal(each, end)
    try:
        yield
    finally:
        for each in ending:
            signal.signal(each, signal.SIG_DFL)
