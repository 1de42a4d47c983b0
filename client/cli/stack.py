"""The commands that run the stack."""

import signal
import sys
import time
from typing import Annotated, Any

import typer
from typer import Option

from ...config.home import Home
from ...config.membership import leaves_a_store_behind, role_of
from ...config.settings import Settings, current_home, load_settings
from ...ops.health.status import read_status
from ...ops.health.verdicts import Status
from ...ops.stack import lifecycle, processes
from ...ops.stack.deployment import deployment_of, parts_named
from ...producers.delivery.losses import COUNTED_DAYS
from ...shared.protocol.upkeep import RescrubState
from ...shared.text.counts import counted
from ..client import Client
from .options import AsJson
from .output import complain, console, print_json, printable, say, table
from .serving import describe_pauses


def up(
    only: Annotated[
        list[str] | None,
        Option(
            metavar="PARTS", help="On a shared Redis: any of store, scrub, embed, relay. It is remembered."
        ),
    ] = None,
    foreground: Annotated[
        bool, Option("--foreground", help="Stay until a signal, then stop the stack. For a container.")
    ] = False,
) -> None:
    """Start the stack, or restart it if its settings have changed."""
    home = current_home()
    settings = load_settings(home)
    deployment = deployment_of(home, settings)
    deployment.join(parts_named(only) if only else None)
    if deployment.role.keeps_store and read_status(home, settings, counts=False).model.has_failed:
        lifecycle.stop(home)  # to try again now
    if foreground:
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(signal_number, lambda *_: sys.exit(0))
    try:
        fresh = lifecycle.bring_up(home, settings, renew=True)
        say(f"Afterword is {'' if fresh else 'already '}running, with its data in {home.root}.")
        describe_part(home, settings)
        while foreground:  # it outlasts a `down` or a `restore` beside it, and replaces a dead supervisor
            time.sleep(1)
            if not processes.supervisor(home):
                lifecycle.start(home, load_settings(home), on_demand=True)
    finally:
        if foreground:
            lifecycle.stop(home)


def describe_part(home: Home, settings: Settings) -> None:
    if (role := role_of(home, settings)).in_team:
        parts = ", ".join(role.parts)
        say(f"Of the stack at {role.server}, this machine runs: {parts}. You are {role.author}.")
    if leaves_a_store_behind(home, role):
        say(
            "This home's own store is no longer searched. To bring a project of it to the team: "
            "afterword export --project NAME | afterword import -"
        )


def down() -> None:
    """Stop the stack. Nothing is lost: events wait on the disk until it is started again."""
    was_running = lifecycle.stop(current_home())
    waiting = "Nothing is injected, and events wait on the disk, until `afterword up` or another command."
    say(f"Stopped. {waiting}" if was_running else "Afterword was not running.")


def status(
    here: Annotated[bool, Option("--here", help="Judge only this machine's workers.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show each stage's backlog. Fails, naming the stage, if one is stalled."""
    home = current_home()
    settings = load_settings(home)
    while (report := read_status(home, settings, here=here)).is_starting:
        time.sleep(0.25)
    if as_json:
        print_json(report)
    else:
        _print_status(report)
    for problem in report.problems:
        complain(problem)
    raise typer.Exit(0 if report.healthy else 1)


def drain(
    timeout: Annotated[float | None, Option(metavar="SECONDS", min=0, help="Fail after this long.")] = None,
) -> None:
    """Wait until the model is ready and everything is stored, indexed and embedded."""
    with Client() as memory, console(stderr=True).status("Draining"):
        memory.drain(timeout)
    say("Everything is stored, indexed and embedded.")


def _describe_rescrub(rescrub: dict[str, Any]) -> str:
    found = f"{counted(rescrub['secrets'], 'secret')} found in {counted(rescrub['records'], 'record')}"
    match rescrub["state"]:
        case RescrubState.WAITING:
            return "the rules are stricter now, and the running stack will scrub the store again"
        case RescrubState.SCRUBBING:
            return f"{rescrub['checked']:,} of {counted(rescrub['total'], 'record')} checked; {found} so far"
        case RescrubState.ERASING:
            return f"{found}; the old bytes are being erased"
    day = time.strftime("%Y-%m-%d", time.localtime(rescrub["finished_at"]))
    unchanged = "".join(f"; the backup {file} could not be changed" for file in rescrub["out_of_reach"])
    return f"{found} of {rescrub['total']:,}, on {day}{unchanged}"


def _print_status(report: Status) -> None:
    numeric = ("workers", "backlog", "oldest")
    rows = table("stage", "state", *numeric, *(["on"] if report.server else []), numeric=numeric)
    for name, stage in report.stages.items():
        age = f"{stage.age:,.0f} s" if stage.backlog else ""
        hosts = [printable(", ".join(stage.hosts))] if report.server else []
        rows.add_row(name, stage.state, str(stage.workers), f"{stage.backlog:,}", age, *hosts)
    console().print(rows)
    model, indexes, lost = report.model, report.indexes, report.lost_events
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in report.records.items() if kind != "total")
    runtime = f" ({model.runtime})" if model.runtime else ""
    fault = f" ({model.reason}); search runs on keywords" if model.reason else ""
    dropped = f"; {report.hook_failures:,} could not be spooled (logs/hook-failures.log)"
    last_reason = f"; the last because {report.last_set_aside}" if report.last_set_aside else ""
    facts = {
        "records": report.records and f"{report.records['total']:,}" + (f" ({kinds})" if kinds else ""),
        "indexes": indexes
        and f"{counted(indexes['keyword'], 'record')} by keyword, {counted(indexes['vector'], 'vector')}",
        "model": f"{model.name}: {model.state}{runtime}{fault}",
        "spool": counted(report.spool, "event") + (dropped if report.hook_failures else ""),
        "commits": report.repositories_due
        and f"being read from {counted(report.repositories_due, 'checkout')}",
        "lost": lost and f"{counted(lost, 'hook event')} died with Redis in the last {COUNTED_DAYS} days",
        "set aside": report.records and counted(report.set_aside, "item") + last_reason,
        "rescrub": report.rescrub and _describe_rescrub(report.rescrub),
        "paused": "; ".join(describe_pauses(report.pauses)),
        "redis": report.server,
        "relay": report.relay,
        "author": report.author,
        "home": report.home,
    }
    say("".join(f"\n{name:<10} {value}" for name, value in facts.items() if value))
