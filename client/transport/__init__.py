"""How requests reach the stack: this machine's own, or a team's."""

import math

from ...config.settings import current_home, load_settings
from ...shared.model.errors import InvalidInput
from .base import Transport

__all__ = ["Transport", "open_transport"]


def open_transport(timeout: float | None = None) -> Transport:
    """Returns the transport of the current home. Nothing is started until it is used."""
    # They are imported here, so that a `DirectTransport` can do without them.
    from ...config.membership import role_of
    from .local import LocalTransport

    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InvalidInput("`timeout` is a number of seconds above 0.")
    home = current_home()
    settings = load_settings(home)
    timeout = timeout or settings.request_timeout
    if role_of(home, settings).in_team:
        from .team import TeamTransport  # here, since it loads the store and every agent

        return TeamTransport(home, settings, timeout)
    return LocalTransport(home, settings, timeout)
