"""Checking that this machine can use the store at all."""

from ..config.membership import role_of
from ..config.settings import current_home, load_settings
from ..shared.model.errors import AfterwordError
from ..shared.store.database import check_store, require_sqlite


def refuse_old_sqlite() -> None:
    """Refuses a SQLite that is too old for the store, unless another machine keeps that."""
    try:
        require_sqlite()
    except AfterwordError:
        if role_of(home := current_home(), load_settings(home)).keeps_store:
            raise


def refuse_damaged_store() -> None:
    """Reads the whole store, and raises `StoreDamaged` if a page of it is wrong."""
    check_store(current_home().database)
