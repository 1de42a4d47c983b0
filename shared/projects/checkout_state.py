"""What a folder's files say at this moment, which only the machine that has the folder can read."""

import os
from pathlib import Path

from ..model.hook_calls import CheckoutState
from .git_folder import real_path
from .head import branch_of, checkout_of, moved_at
from .manifests import declared_commands


def state_of(folder: str | None, *, for_opening: bool) -> CheckoutState:
    """Reads the folder's branch and, for an opening, when its HEAD last moved and its commands."""
    checkout = checkout_of(folder)
    return CheckoutState(
        branch=branch_of(checkout) if checkout else None,
        moved_at=moved_at(checkout) if checkout and for_opening else None,
        commands=_declared(folder, checkout) if for_opening else {},
    )


def commands_at(folder: str | None) -> dict[str, list[str]]:
    """Returns the commands that the manifests of a folder of this machine declare, by purpose."""
    return _declared(folder, checkout_of(folder))


def _declared(folder: str | None, checkout: Path | None) -> dict[str, list[str]]:
    if not (folder and os.path.isabs(folder) and os.path.isdir(folder)):
        return {}
    place = real_path(Path(folder))
    return declared_commands(place, checkout or place)
