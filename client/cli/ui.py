"""The command that opens the web UI."""

import sys
import webbrowser
from typing import Annotated

from typer import Option

from ...config.settings import current_home, load_settings
from ...shared.model.errors import InvalidInput
from ..connection import connect, current_location
from ..web.launcher import LOOPBACK, close_ui, links_to_ui, serve_in_foreground
from .options import AsJson, ProjectOption
from .output import print_json, say


def ui(
    project: ProjectOption = None,
    browser: Annotated[
        bool, Option("--open/--no-open", help="Whether to open a browser. Default: from a terminal.")
    ] = True,
    stop: Annotated[bool, Option("--stop", help="Stop the web UI.")] = False,
    foreground: Annotated[
        bool, Option("--foreground", help="Serve until a signal, however idle. For a container.")
    ] = False,
    host: Annotated[
        str, Option(help="With --foreground, the address to listen on. Links must still name loopback.")
    ] = LOOPBACK,
    as_json: AsJson = False,
) -> None:
    """Open the web UI, starting it if need be, and print a one-time link. It stops after 30 idle minutes."""
    if stop:
        return say("The web UI has stopped." if close_ui(current_home()) else "The web UI was not running.")
    if foreground:
        return serve_in_foreground(load_settings(current_home()), host, say)
    if host != LOOPBACK:
        raise InvalidInput("`--host` needs `--foreground`.")
    with connect(current_location(project)) as connection:
        links = links_to_ui(connection)
    if as_json:
        print_json({"url": links.for_a_program(), "token": links.running.token})
    else:
        say(links.for_a_browser())
    if browser and sys.stdout.isatty():
        webbrowser.open(links.for_a_browser())
    return None
