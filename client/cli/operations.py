"""The commands for whoever looks after a stack."""

import sys
import threading
from typing import Annotated

from typer import Argument, Option

from ...config.settings import current_home, load_settings
from ...shared.model.errors import AfterwordError
from ...shared.protocol.upkeep import ListSetAside, Reindex, Retry
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from ..asking import ask
from .options import AsJson
from .output import console, local_time, print_json, printable, report, say, table


def metrics(
    port: Annotated[int | None, Option(min=1, max=65_535, help="Serve them there until stopped.")] = None,
    host: Annotated[str, Option(help="The address to serve them on.")] = "127.0.0.1",
) -> None:
    """Print backlogs, latencies and failures in Prometheus's format."""
    from prometheus_client import CollectorRegistry, generate_latest, start_http_server

    from ...ops.health.metrics import StackCollector

    home, registry = current_home(), CollectorRegistry()
    registry.register(StackCollector(home, load_settings(home)))
    if not port:
        sys.stdout.buffer.write(generate_latest(registry))
        return
    start_http_server(port, host, registry)
    say(f"Serving metrics at http://{host}:{port}/metrics.")
    threading.Event().wait()


def set_aside(as_json: AsJson = False) -> None:
    """List what could not be processed, and why. With --json, also what was kept of each."""
    items = ask(ListSetAside())
    if as_json:
        return print_json(items)
    if not items:
        return say("Nothing is set aside.")
    rows = table("key", "when", "stage", "reason")
    rows.columns[-1].no_wrap = False
    for each in items:
        rows.add_row(
            printable(each.key), local_time(each.time), each.stage, printable(one_line(each.reason, 200))
        )
    return console().print(rows)


def retry(
    keys: Annotated[list[str] | None, Argument(metavar="KEY", help="Default: all.")] = None,
    discard: Annotated[bool, Option("--discard", help="Delete them instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Process again what was set aside. Fails if any of it is set aside again."""
    done = ask(Retry(keys=keys or [], discard=discard))
    items = counted(len(done.discarded if discard else done.retried), "item")
    report(as_json, done, f"Discarded {items}." if discard else f"Took up {items} again.")
    if done.failed:
        raise AfterwordError(
            f"Still set aside: {counted(len(done.failed), 'item')}. `afterword set-aside` says why, "
            "and `afterword retry --discard` deletes them."
        )


def reindex(
    embed: Annotated[bool, Option("--embed", help="Also compute every vector again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Build both indexes anew from the store. Returns once keywords find everything again."""
    done = ask(Reindex(embed=embed))
    later = " Embedding goes on in the background; `afterword drain` waits for it." if embed else ""
    report(as_json, done, f"Indexed {counted(done.records, 'record')} again.{later}")
