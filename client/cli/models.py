"""The `model` command, and the offer of the multilingual model."""

import sys
from typing import Annotated

import typer
from typer import Argument

from ...config.membership import role_of
from ...config.settings import MULTILINGUAL_MODEL, current_home, load_settings
from ...ops.model_choice import MULTILINGUAL_COST, SHORT_NAMES, full_name, reason_for_multilingual, switch_to
from .options import offering
from .output import console, say


def model(
    name: Annotated[str | None, Argument(metavar="NAME", autocompletion=offering(SHORT_NAMES))] = None,
) -> None:
    """Show the embedding model, or switch to `multilingual`, `english` or any sentence-transformers model.

    Everything is then embedded again in the background, and keywords find it all meanwhile.
    """
    if name is not None:
        return _switch(full_name(name))
    home = current_home()
    settings = load_settings(home)
    say(f"The model is {settings.model}.")
    if tally := reason_for_multilingual(home, settings):
        _advise(tally.finding)
    return None


def offer_multilingual() -> None:
    """Offers the multilingual model if much of the history is not English. Only a terminal is asked."""
    home = current_home()
    if not (tally := reason_for_multilingual(home, load_settings(home))):
        return
    _advise(f"\n{tally.finding}")
    if sys.stdin.isatty() and sys.stdout.isatty() and typer.confirm("Switch now?", err=True):
        _switch(MULTILINGUAL_MODEL)


def _advise(finding: str) -> None:
    say(finding)
    say(f"`afterword model multilingual` switches to one that reads 50 languages.\n{MULTILINGUAL_COST}")


def _switch(chosen: str) -> None:
    home = current_home()
    before = load_settings(home)
    with console(stderr=True).status("Getting the model ready, which takes minutes the first time"):
        is_running = switch_to(home, chosen)
    if chosen == before.model:
        return say(f"The model is already {chosen}.")
    say(f"The model is now {chosen}.")
    when = "in the background" if is_running else "after `afterword up`"
    say(f"Everything is embedded again {when}. Keywords find it meanwhile; `afterword drain` waits for it.")
    if role_of(home, before).in_team:
        say("Run the same command on the store's machine and on every one that runs `embed`.")
    short = next((short for short, name in SHORT_NAMES.items() if name == before.model), before.model)
    return say(f"`afterword model {short}` switches back.")
