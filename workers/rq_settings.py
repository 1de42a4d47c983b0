"""For `rq worker --config`, which keeps the password out of the list of processes."""

from ..config.settings import current_home, load_settings
from ..shared.bus import url_of
from .base.process import pausing_on_failure

with pausing_on_failure():
    _home = current_home()
    REDIS_URL = url_of(_home, load_settings(_home).redis_url)
