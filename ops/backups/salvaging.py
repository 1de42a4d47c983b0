"""Replacing a damaged store with all that can be read of it."""

from contextlib import closing
from dataclasses import dataclass

from ...config.home import Home
from ...shared.model.errors import AfterwordError, InvalidInput, StoreDamaged
from ...shared.store.backups.files import count_records
from ...shared.store.damage import fault_in
from ...shared.store.database import check_store, connect
from ...shared.store.salvage.salvaging import Losses, salvage_into
from ..stack import lifecycle
from .replacing import replace_store, writing


@dataclass
class Salvaged(Losses):
    records: int = 0
    damaged_store: str | None = None  # where it is kept; None if the store was whole, and is as it was


def salvage(home: Home) -> Salvaged:
    """Replaces the store if it is damaged, and then leaves the stack stopped."""
    if not home.database.exists():
        raise InvalidInput(f"There is no store in {home.root} yet.")
    try:
        check_store(home.database)
    except StoreDamaged:
        return _replace_damaged(home)
    with closing(connect(home.database)) as db:
        return Salvaged(records=count_records(db))


def _replace_damaged(home: Home) -> Salvaged:
    with writing(home, home.database) as draft, lifecycle.interrupted(home):
        losses = salvage_into(home.database, draft)
        with closing(connect(draft)) as db:
            if fault := fault_in(db):
                raise AfterwordError(
                    f"The new store is damaged too ({fault}), so nothing was changed. Check the disk."
                )
            records = count_records(db)
        kept = replace_store(home, draft, "salvage")
    return Salvaged(**vars(losses), records=records, damaged_store=str(kept))
