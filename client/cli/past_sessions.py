"""Offering the sessions that lie in the agents' usual places."""

import sys
from pathlib import Path

import typer

from ...producers.importing.usual_places import PastSessions, past_sessions
from ...shared.model.errors import InvalidInput
from ...shared.text.counts import counted
from .output import complain, printable, say

FOLDERS_SHOWN = 5


def choose_past_sessions(*, take_all: bool, as_json: bool) -> list[Path]:
    """Returns the files that the user wants imported. Without a terminal it only says what there is."""
    places = looked_for()
    if not (found := [each for each in places if each.count]):
        folders = ", ".join(str(folder) for each in places for folder in each.folders)
        raise InvalidInput(
            f"No path was given, and there are no transcripts in {folders}, "
            "nor histories of SpecStory or aider in the projects near the top of your home folder."
        )
    if take_all:
        return [file for each in found for file in each.files]
    if not sys.stdin.isatty():
        offer = "\n".join((*map(described, found), "To import them, add --yes or give a folder."))
        if as_json:
            raise InvalidInput(offer)
        say(offer)
        raise typer.Exit
    if not (chosen := confirmed(found)):
        raise typer.Exit
    return chosen


def looked_for() -> list[PastSessions]:
    """Returns what each usual place holds, and says what cannot be taken from one."""
    places = past_sessions()
    for problem in filter(None, (each.problem for each in places)):
        complain(problem)
    return places


def confirmed(found: list[PastSessions]) -> list[Path]:
    asked = (
        each for each in found if typer.confirm(f"{described(each)} Import them?", default=True, err=True)
    )
    return [file for each in asked for file in each.files]


def described(found: PastSessions) -> str:
    shown, others = found.folders[:FOLDERS_SHOWN], len(found.folders) - FOLDERS_SHOWN
    places = ", ".join(map(str, shown)) + (f" and {counted(others, 'other folder')}" if others > 0 else "")
    verb = "holds" if len(shown) == 1 else "hold"
    return printable(f"{places} {verb} {counted(found.count, f'{found.title} session')}.")
