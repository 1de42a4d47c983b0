"""The `refine` command."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from typer import Option

from ...shared.model.errors import InvalidInput, Unavailable
from ...shared.model.location import named
from ...shared.text.counts import counted
from ..connection import connect
from .options import AsJson, OnlyProject
from .output import complain, console, print_json, report, say

if TYPE_CHECKING:
    from ..refining import PlannedRequest, Refiner

_DONE = {
    "turns": "turns read",
    "declined": "of those held nothing that lasts",
    "memories": "memories worded",
    "updated": "rules updated",
    "episodes": "episodes summed up",
}


def refine(
    project: OnlyProject = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say how much would be sent, and send nothing.")
    ] = False,
    show: Annotated[bool, Option("--show", help="As --dry-run, and print each request's text.")] = False,
    yes: Annotated[bool, Option("--yes", help="Send it unasked.")] = False,
    as_json: AsJson = False,
) -> None:
    """Have a model of your choosing word what you meant to last, and sum up finished sessions."""
    from ..refining import Refiner, only_run  # it loads the HTTP client

    with connect(None if project is None else named(project)) as connection:
        refiner = Refiner(connection)
        if dry_run or show:
            return _preview(refiner, show, as_json)
        with only_run(connection.transport.home):
            with console(stderr=True).status("Learning from new sessions"):
                refiner.learn_first()
            if plan := refiner.plan():
                complain(f"This will send {_in_words(refiner, plan)}")
                _ask_leave(yes)
                _run(refiner, plan)
    done = {name: refiner.report.done[name] for name in _DONE}
    lines = [f"{count:>7,} {_DONE[name]}" for name, count in done.items() if count]
    nothing = "Nothing was changed." if plan else "Nothing waits for the model."
    report(as_json, _figures(refiner, plan) | {"dry_run": False, "done": done}, "\n".join(lines) or nothing)
    if failure := refiner.report.failure:
        raise Unavailable(f"{failure} Nothing is lost, and the next run goes on from here.")
    return None


def _preview(refiner: "Refiner", show: bool, as_json: bool) -> None:
    plan, unlearned = refiner.plan(), refiner.unlearned_sessions
    questions = map(refiner.question, plan if show else [])
    texts = [f"{each.instructions}\n\n{each.data}" for each in questions]
    if as_json:
        return print_json(_figures(refiner, plan) | {"dry_run": True, "unlearned": unlearned, "texts": texts})
    for number, text in enumerate(texts, 1):
        say(f"--- Request {number}, for {plan[number - 1].project}\n{text}\n")
    say(f"A real run would send {_in_words(refiner, plan)}" if plan else "Nothing waits so far.")
    if unlearned:
        say(f"Not counted: {counted(unlearned, 'session')} that `afterword consolidate` has yet to read.")
    return None


def _figures(refiner: "Refiner", plan: Sequence["PlannedRequest"]) -> dict[str, Any]:
    subjects = Counter(each.kind.noun for each in plan for _ in each.ids)
    return {
        "to": refiner.destination,
        "projects": list(dict.fromkeys(each.project for each in plan)),
        "turns": subjects["turn"],
        "episodes": subjects["episode"],
        "requests": len(plan),
        "most_characters": sum(each.most_chars for each in plan),
    }


def _in_words(refiner: "Refiner", plan: Sequence["PlannedRequest"]) -> str:
    figures = _figures(refiner, plan)
    return (
        f"{counted(figures['turns'], 'turn')} and digests of {counted(figures['episodes'], 'episode')}\n"
        f"  from  {', '.join(figures['projects'])}\n"
        f"  to    {figures['to']}\n"
        f"  in    {counted(len(plan), 'request')}, {figures['most_characters']:,} characters at most"
    )


def _ask_leave(yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise InvalidInput("Nothing was sent. To send it, add --yes; --show prints it first.")
    if not yes and not typer.confirm("Send it?", default=False, err=True):
        raise InvalidInput("Nothing was sent.")


def _run(refiner: "Refiner", plan: Sequence["PlannedRequest"]) -> None:
    columns = ("Asking the model", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    on_screen = sys.stderr.isatty()
    with Progress(*columns, console=console(stderr=True), transient=True, disable=not on_screen) as bar:
        task = bar.add_task("", total=len(plan))

        def advance() -> None:
            bar.advance(task)
            if not on_screen:
                complain(f"Request {bar.tasks[0].completed:.0f} of {len(plan)} is done.")

        try:
            refiner.run(plan, advance)
        except KeyboardInterrupt:
            refiner.report.causes.append("it was interrupted")
