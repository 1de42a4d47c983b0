"""The commands that run the stack."""

import time
from dataclasses import asdict
from typing import Annotated

import typer

from ...config.settings import current_home, load_settings
from ...ops import stack
from ...ops.status import Status, read_status
from ...shared.health import ModelState
from ..client import Client
from .output import AsJson, complain, console, counted, print_json, say, table
from .serving import describe_pauses


def up() -> None:
    """Start the stack, or restart it if its settings have changed."""
    home = current_home()
    settings = load_settings(home)
    if read_status(home, settings, counts=False).model.state == ModelState.FAILED:
        stack.stop(home)  # to try again now
    fresh = stack.start(home, settings, renew=True)
    stack.wait_for_workers(home, settings)
    say(f"Afterword is {'' if fresh else 'already '}running, with its data in {home.root}.")


def down() -> None:
    """Stop the stack. Nothing is lost: hooks spool until it is started again."""
    was_running = stack.stop(current_home())
    say("Stopped. Hooks spool until `afterword up`." if was_running else "Afterword was not running.")


def status(as_json: AsJson = False) -> None:
    """Show each stage's backlog. Fails, naming the stage, if one is stalled."""
    home = current_home()
    settings = load_settings(home)
    report = read_status(home, settings)
    while any(stage.state == "starting" for stage in report.stages.values()):
        time.sleep(0.25)
        report = read_status(home, settings)
    print_json(asdict(report)) if as_json else _print_status(report)
    for problem in report.problems:
        complain(problem)
    raise typer.Exit(0 if report.healthy else 1)


def drain(
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="Fail after this long.")
    ] = None,
) -> None:
    """Wait until the model is ready and everything is stored, indexed and embedded."""
    with Client() as memory, console(stderr=True).status("Draining"):
        memory.drain(timeout)
    say("Everything is stored, indexed and embedded.")


def _print_status(report: Status) -> None:
    rows = table("stage", "state", "workers", "backlog", "oldest", numeric=("workers", "backlog", "oldest"))
    for name, stage in report.stages.items():
        age = f"{stage.age:,.0f} s" if stage.backlog else ""
        rows.add_row(name, stage.state, str(stage.workers), f"{stage.backlog:,}", age)
    console().print(rows)
    model = report.model
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in report.records.items() if kind != "total")
    facts = {
        "records": f"{report.records['total']:,}" + (f" ({kinds})" if kinds else ""),
        "indexes": f"{counted(report.indexes['keyword'], 'record')} by keyword, "
        + counted(report.indexes["vector"], "vector"),
        "model": f"{model.name}: {model.state}"
        + (f" ({model.runtime})" if model.runtime else "")
        + (f" ({model.reason}); search runs on keywords" if model.reason else ""),
        "spool": counted(report.spool, "event")
        + (
            f"; {report.hook_failures:,} could not be spooled (logs/hook-failures.log)"
            if report.hook_failures
            else ""
        ),
        "set aside": counted(report.set_aside, "item")
        + (f"; the last because {report.last_set_aside}" if report.last_set_aside else ""),
        "paused": "; ".join(describe_pauses(report.pauses)),
        "home": report.home,
    }
    say("".join(f"\n{name:<10} {value}" for name, value in facts.items() if value))
