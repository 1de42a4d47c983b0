"""The command that opens the web UI."""

import sys
import webbrowser
from contextlib import closing
from typing import Annotated

import typer

from ...config.settings import current_home
from ..client import current_location
from ..connection import Connection
from ..web.launcher import close_ui, link_to_ui
from .output import AsJson, ProjectOption, print_json, say


def ui(
    project: ProjectOption = None,
    browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Whether to open a browser. Default: from a terminal.")
    ] = True,
    stop: Annotated[bool, typer.Option("--stop", help="Stop the web UI.")] = False,
    as_json: AsJson = False,
) -> None:
    """Open the web UI, starting it if need be, and print its link. It stops after 30 idle minutes."""
    if stop:
        return say("The web UI has stopped." if close_ui(current_home()) else "The web UI was not running.")
    with closing(Connection()) as connection:
        url = link_to_ui(connection, vars(current_location(project)))
    print_json({"url": url}) if as_json else say(url)
    if browser and sys.stdout.isatty():
        webbrowser.open(url)
    return None
