"""What commands say when the store's file is elsewhere, incomplete or damaged, or SQLite is too old."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...config.home import Home
from ...config.membership import leaves_a_store_behind, role_of
from ...config.settings import current_home, load_settings
from ...producers.delivery.spool import spooled_files
from ...shared.model.errors import AfterwordError, InvalidInput
from ...shared.store.database import check_store, require_sqlite
from .output import complain, counted

# The first two report it in their own way, and the others are for leaving.
_WORK_WITH_ANY_SQLITE = ("doctor", "mcp", "down", "uninstall")


def require_store(home: Home) -> None:
    if leaves_a_store_behind(home, role := role_of(home, load_settings(home))):
        complain("This reads the store that this home had before, and not the team's.")
    elif not role.keeps_store:
        raise InvalidInput(
            "This reads the store's own file, and another machine keeps it. Run it there; "
            "`afterword status` names it."
        )


def mention_spool(home: Home) -> None:
    if waiting := len(spooled_files(home)):
        complain(f"Not included: {counted(waiting, 'event')} in the spool. Run `afterword drain` first.")


def refuse_old_sqlite(command: str | None) -> None:
    """A machine whose team keeps the store elsewhere does without."""
    try:
        require_sqlite()
    except AfterwordError:
        home = current_home()
        if command not in _WORK_WITH_ANY_SQLITE and role_of(home, load_settings(home)).keeps_store:
            raise


@contextmanager
def blaming_damage() -> Iterator[None]:
    """Checks the store before a command ends in a traceback, since damage can surface as any error."""
    try:
        yield
    except (AfterwordError, OSError):
        raise
    except Exception:
        check_store(current_home().database)
        raise
