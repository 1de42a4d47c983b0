"""Telling the user of the projects that this machine does not send to its team."""

from collections.abc import Callable

from ..config.settings import current_home
from ..producers.delivery.left_out import TERMINAL, LeftOut, LeftOutNotes
from .connection import Connection


def tell_of_left_out(tell: Callable[[str], None]) -> None:
    """Tells the user, once for each, of the projects that this machine does not send to its team."""
    notes = LeftOutNotes(current_home())
    for project in notes.all():
        if notes.is_untold(project, TERMINAL):
            tell(project.notice)
            notes.mark_told(project, TERMINAL)


def list_left_out(connection: Connection) -> list[LeftOut]:
    """Returns the projects that are not sent to the team, of which the user then counts as told."""
    for project in (left_out := connection.transport.left_out()):
        LeftOutNotes(connection.transport.home).mark_told(project, TERMINAL)
    return left_out
