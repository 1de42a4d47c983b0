"""The commands that look after what is learned."""

import os
from functools import partial
from typing import Annotated

from typer import Argument, Option

from ...shared.model.records import Record
from ...shared.projects.checkout_state import commands_at
from ...shared.protocol.pages import Profile, Review
from ...shared.text.excerpt import one_line
from ..asking import ask
from ..client import Client
from ..connection import chosen_project, current_location
from .changes import replacements
from .options import AsJson, DryRun, OnlyProject, ProjectOption
from .output import console, report
from .several import Ids, change_each

_DONE = {
    "sessions": "sessions read",
    "episodes": "episodes written",
    "memories": "statements remembered",
    "fixes": "fixes recorded",
    "workflows": "workflows recorded",
    "rated": "ratings inferred",
    "reinforced": "memories reinforced",
    "superseded": "memories superseded",
    "inherited": "new wordings given the triggers, guard or pin of the old",
    "candidates": "statements kept as candidates",
    "regraded": "older memories made candidates",
    "retired": "memories that you took back",
    "generalised": "memories moved to general",
    "flagged": "possible contradictions flagged",
    "stale": "memories gone stale",
    "fresh": "memories no longer stale",
    "revived": "fixes revived",
    "rederived": "older fixes derived again",
    "expired": "memories expired",
    "faded": "memories faded",
    "archived": "observations archived",
    "pruned": "archived records pruned",
    "failed": "things that could not be learned from (see `afterword status`)",
}


def consolidate(
    project: OnlyProject = None,
    as_of: Annotated[str | None, Option(metavar="DATE", help="Count ages to this date.")] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Learn from new activity and archive what has faded, now. It also runs by itself."""
    with Client(project) as memory, console(stderr=True).status("Consolidating"):
        done = memory.consolidate(all_projects=project is None, as_of=as_of, dry_run=dry_run)
    lines = [f"{words.capitalize()}: {done[name]:,}" for name, words in _DONE.items() if done.get(name)]
    if dry_run and lines:
        lines.insert(0, "A real run would do this:")
    counts = dict.fromkeys(_DONE, 0) | done
    report(as_json, counts | {"dry_run": dry_run}, "\n".join(lines) or "Nothing to do.")


def judge(
    text: Annotated[str, Argument(metavar="TEXT")],
    strictness: Annotated[str | None, Option(help="strict, balanced or loose.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a sentence by itself. A session also weighs its setting, so it may decide otherwise."""
    with Client() as memory:
        verdict = memory.judge(text, strictness=strictness)
    words = f"Remember, as a {verdict.kind}" if verdict.remember else "Do not remember"
    remark = ", borderline" if verdict.borderline else ""
    report(as_json, verdict, f"{words} (score {verdict.score:.2f}{remark}).")


def review(project: ProjectOption = None, as_json: AsJson = False) -> None:
    """List possible contradictions, stale memories and the most promising candidates."""
    items = ask(Review(), current_location(project)).items
    lines = [
        f"{label:<14} {memory.id}  {one_line(memory.text, 120)}"
        for item in items
        for label, memory in (
            (item.reason.replace("borderline", "candidate"), item.memory),
            ("  against", item.other),
        )
        if memory
    ]
    advice = "\nSettle each with `afterword confirm`, `archive` or `forget`."
    report(as_json, items, "\n".join([*lines, advice]) if items else "Nothing to review.")


def profile(project: ProjectOption = None, as_json: AsJson = False) -> None:
    """Show a project's usual commands, busiest files and standing rules."""
    declared = {} if chosen_project(project) else commands_at(os.getcwd())
    found = ask(Profile(declared=declared), current_location(project))
    rules = [one_line(rule.text, 200) for rule in found.rules]
    lists = found.commands | {"files": found.files, "rules": rules}
    lines = [
        f"{'' if n else name:<7} {line}" for name, values in lists.items() for n, line in enumerate(values)
    ]
    nothing = "Nothing is known yet. `afterword consolidate` learns from what is stored."
    report(as_json, found, "\n".join(lines) or nothing)


def confirm(id: Ids, as_json: AsJson = False) -> None:
    """Vouch for records: each becomes current, whatever its state, and never fades."""
    with Client() as memory:
        change_each(memory, id, memory.confirm, partial(_done, "Confirmed"), as_json=as_json)


def archive(id: Ids, as_json: AsJson = False) -> None:
    """Take records out of results. `confirm` brings them back."""
    with Client() as memory:
        change_each(memory, id, memory.archive, partial(_done, "Archived"), as_json=as_json)


def pin(
    id: Ids, undo: Annotated[bool, Option("--undo", help="Unpin them.")] = False, as_json: AsJson = False
) -> None:
    """Keep records from fading, and from being replaced without review by anything you did not save."""
    words = partial(_done, "Unpinned" if undo else "Pinned")
    with Client() as memory:
        change_each(memory, id, partial(memory.pin, pinned=not undo), words, as_json=as_json)


def _done(verb: str, record: Record) -> str:
    return f"{verb} {record.id}.{replacements(record, is_new=False)}"
