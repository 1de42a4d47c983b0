"""A project's commands: those that its sessions ran, or else those that its manifests declare."""

from collections.abc import Mapping

from ..projects.checkout_state import commands_at
from ..projects.manifests import COMMANDS_PER_PURPOSE, TASK_NAMES
from ..store.database import Database
from ..store.habits import commonest_habits
from ..store.sessions import latest_roots
from ..text.frame import inert

LINE_CHARS = 240
COMMAND_CHARS = 50


def project_commands(db: Database, project: int, declared: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Returns the commands by purpose. Without `declared` ones, the project's last folder here is read."""
    declared = declared or commands_at(next(iter(latest_roots(db, project, 1)), None))
    return usual_commands(db, project, declared)


def usual_commands(db: Database, project: int, declared: Mapping[str, list[str]]) -> dict[str, list[str]]:
    found = {
        purpose: commonest_habits(db, project, purpose, COMMANDS_PER_PURPOSE) or declared.get(purpose, [])
        for purpose in TASK_NAMES
    }
    return {purpose: commands[:COMMANDS_PER_PURPOSE] for purpose, commands in found.items() if commands}


def commands_line(commands: Mapping[str, list[str]], chars: int) -> str:
    """Returns the commands as one line. If that is too long, it names one of each purpose, or fewer."""
    quoted = {
        purpose: [f"`{each}`" for each in named if len(each) <= COMMAND_CHARS and "`" not in each]
        for purpose, named in commands.items()
    }
    listed = [(purpose, named) for purpose, named in quoted.items() if named]
    for most, purposes in ((COMMANDS_PER_PURPOSE, len(listed)), *((1, n) for n in range(len(listed), 0, -1))):
        said = "; ".join(f"{purpose} {', '.join(named[:most])}" for purpose, named in listed[:purposes])
        if said and len(line := inert(f"Commands: {said}.")) < min(chars, LINE_CHARS):
            return line
    return ""
