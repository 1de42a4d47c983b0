"""The commands that connect agents to Afterword."""

from typing import Annotated

import typer

from ...config.settings import current_home, load_settings
from ...ops import wiring
from ...ops.programs import find_redis
from ...shared.errors import Unavailable
from .output import complain, say

Agents = Annotated[list[str] | None, typer.Option("--agent", help=f"One of: {', '.join(wiring.AGENTS)}.")]


def setup(agents: Agents = None) -> None:
    """Add Afterword's hooks to the agent's settings."""
    home = current_home()
    settings = load_settings(home)
    home.create()
    for agent in agents or wiring.AGENTS:
        _report(wiring.wire(agent, home), "hooks written to", "hooks are already in")
    try:
        find_redis(settings)
    except Unavailable as error:
        complain(f"Until this is put right, hooks only spool: {error}")
    if home.stopped_marker.exists():
        say("The stack was stopped, so hooks only spool until `afterword up`.")
    say("New sessions are captured from now on. `afterword import` brings in past ones.")


def uninstall(agents: Agents = None) -> None:
    """Remove Afterword's hooks from the agent's settings. What is stored stays."""
    home = current_home()
    for agent in agents or wiring.AGENTS:
        _report(wiring.unwire(agent, home), "hooks removed from", "no hooks of Afterword's are in")
    say(f"Your data stays in {home.root}. `afterword down` stops the stack.")


def _report(change: wiring.Change, changed: str, unchanged: str) -> None:
    backup = f" (backup: {change.backup})" if change.backup else ""
    say(f"{change.agent}: {changed if change.changed else unchanged} {change.file}{backup}")
