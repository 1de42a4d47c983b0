"""The program that a hook leaves behind to start the stack. `status` shows why it failed, if it did."""

from ..config.settings import current_home, load_settings
from ..shared.model.errors import AfterwordError
from .repair import repair
from .stack.lifecycle import note_start_error, start, wait_for_workers

if __name__ == "__main__":
    home = current_home()
    try:
        settings = load_settings(home)
        start(home, settings, on_demand=True)
        if not home.is_down():
            wait_for_workers(home, settings)
    except AfterwordError as error:
        note_start_error(home, error)
    else:
        home.starting_marker.unlink(missing_ok=True)
        if settings.repair_on_start:  # no worker saw the start of this session
            repair(home)
