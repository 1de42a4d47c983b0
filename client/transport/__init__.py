"""How requests reach the stack: this machine's own, or a team's."""

import math

from ...config.membership import role_of
from ...config.settings import current_home, load_settings
from ...shared.model.errors import InvalidInput
from .base import Transport
from .local import LocalTransport
from .team import TeamTransport

__all__ = ["Transport", "open_transport"]


def open_transport(timeout: float | None = None) -> Transport:
    """Returns the transport of the current home. Nothing is started until it is used."""
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InvalidInput("`timeout` is a number of seconds above 0.")
    home = current_home()
    settings = load_settings(home)
    kind = TeamTransport if role_of(home, settings).in_team else LocalTransport
    return kind(home, settings, timeout or settings.request_timeout)
