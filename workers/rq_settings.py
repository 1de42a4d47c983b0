"""For `rq worker --config`, which keeps the password out of the list of processes."""

from ..config.settings import current_home
from ..shared.bus import url_of
from .base.process import pausing_on_failure
from .base.sleeping import settings_of_worker

with pausing_on_failure():
    _home = current_home()
    REDIS_URL = url_of(_home, settings_of_worker(_home).redis_url)
