"""What a person typed in a user's turn, by the marks that clients leave in its text.

Capture, injection and learning all ask here. The hook imports this when it spools, so it needs only the
standard library.
"""

import re
from dataclasses import dataclass

from ..model.events import AUTOMATED, Event, EventKind

PASTE = "\ufffc"  # stands on a line of its own where a paste was

# Blocks that the client adds to what a person typed. One left open runs to the end.
_ADDED_BLOCK = re.compile(
    r"^[ \t]*<(system[-_]reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-\w+)>"
    r".*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_MACHINES_OPENING = re.compile(
    # Other agents, schedules and notifications.
    r"<(?:(?:agent|teammate|cross[-_]session|channel)[-_]message|(?:task|system|subagent)[-_]notification"
    r"|scheduled-task|heartbeat|channel source=\S*)[ >]|Another Claude session sent a message"
    r"|\[Scheduled prompt #|Background execution update:|You have not yet marked the task as complete"
    # The templates with which clients hand over a plan or a summary, or expand a command.
    r"|Implement the following plan:|A previous agent produced the plan below|PLEASE IMPLEMENT THIS PLAN:"
    r"|(?:[^\n]{1,300}\n+)?Implement the plan as specified, it is attached"
    r"|This session is being continued|Caveat: The messages|Generate a file named AGENTS\.md that serves"
)
_ENVELOPE = re.compile(r"\s*<([a-z]+[-_][\w-]+)(?: [^<>]*)?>.*?</\1>", re.DOTALL)
# The closing tag repeats the id, so a paste that holds such a tag itself does not end there.
_PASTED = re.compile(
    r"<pasted_content((?: [^<>\n]{0,80})?)>(?P<text>.*?)(?:</pasted_content\1>|\Z)", re.DOTALL
)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted|\.\.\.Truncated)\b[^\[\]\n]{0,200}\](?!\() ?", re.IGNORECASE)


@dataclass(frozen=True)
class TurnParts:
    """A person's turn, parted by the client's marks. A machine's turn has neither part."""

    typed: str = ""  # with PASTE where each paste was; it may still hold pastes that nothing marks
    pasted: tuple[str, ...] = ()

    @property
    def typed_first(self) -> str:
        """Returns all of the turn, in an order in which a long paste cannot crowd out what was typed."""
        return "\n".join((self.typed.replace(f"\n{PASTE}\n", " ").strip(), *self.pasted)).strip()


def parts_of(turn: str) -> TurnParts:
    turn = without_additions(turn)
    if _is_machine_written(turn):
        return TurnParts()
    typed = _PLACEHOLDER.sub("", _PASTED.sub(f"\n{PASTE}\n", turn))
    return TurnParts(typed, tuple(paste["text"].strip() for paste in _PASTED.finditer(turn)))


def is_automated(event: Event) -> bool:
    """Tells whether a machine wrote this in the user's turn, as its client or its own text says."""
    is_turn = event.kind is EventKind.PROMPT
    return is_turn and (event.speaker == AUTOMATED or _is_machine_written(without_additions(event.text)))


def without_additions(turn: str) -> str:
    return (_ADDED_BLOCK.sub("", turn) if "<" in turn else turn).strip()


def _is_machine_written(turn: str) -> bool:
    """Tells whether a turn opens as a client's template does, or has no word outside a program's tags."""
    read_to = 0
    while (envelope := _ENVELOPE.match(turn, read_to)) and envelope[1] != "pasted_content":
        read_to = envelope.end()
    return 0 < read_to == len(turn) or bool(_MACHINES_OPENING.match(turn))
