"""The program that a session's start spawns when a file that `setup` wrote to has changed."""

import shlex
import sys
from pathlib import Path

from ..config.home import Home
from ..config.settings import current_home
from ..config.wired import Wired, read_wired
from ..producers.agents.registry import AGENTS
from ..shared.model.errors import AfterwordError
from .setup import wiring


def repair(home: Home) -> list[str]:
    """Sets up again each agent whose files changed. Returns what it did, and what it could not do."""
    report = []
    with wiring.lock(home):
        for target in read_wired(home):
            if not (target.agent in AGENTS and target.repairer == sys.executable and target.has_changed()):
                continue
            # Whatever comes of it, it is not tried again until the next change.
            wiring.note_as_seen(target, home)
            try:
                if _is_still_ours(target, home):
                    report += [f"{each.what} written to {each.file}" for each in wiring.wire([target], home)]
            except AfterwordError as error:
                report.append(str(error))
    return report


def names_home(command: str, home: Home) -> bool:
    return f" {shlex.quote(str(home.root))} " in f"{command} "


def _is_still_ours(target: Wired, home: Home) -> bool:
    """Tells whether the agent's folders are still there, and no other home has been set up in them."""
    commands = [command for listed in wiring.configured_hooks(target, home).values() for command in listed]
    if commands:
        return any(names_home(command, home) for command in commands)
    return all(Path(place).exists() for place in target.places.values())


if __name__ == "__main__":
    print("\n".join(repair(current_home())))
