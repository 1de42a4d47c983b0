"""Checking that this machine can use the store at all. What only a failure needs is imported then."""

from ..config.settings import current_home, load_settings
from ..shared.model.errors import AfterwordError
from ..shared.store.requirements import require_sqlite


def refuse_old_sqlite() -> None:
    """Refuses a SQLite that is too old for the store, unless another machine keeps that."""
    try:
        require_sqlite()
    except AfterwordError:
        from ..config.membership import role_of

        if role_of(home := current_home(), load_settings(home)).keeps_store:
            raise


def refuse_damaged_store() -> None:
    """Reads the whole store, and raises `StoreDamaged` if a page of it is wrong."""
    from ..shared.store.database import check_store

    check_store(current_home().database)
