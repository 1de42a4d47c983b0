"""Which model `refine` asks. A project's files and environment have no say in it."""

import os
from pathlib import Path

from ....config.home import Home
from ....config.settings import Settings
from ....config.settings_file import read_settings_file
from ...model.errors import InvalidInput
from . import Chat
from .command import ChatCommand
from .endpoint import ChatEndpoint

# The stack has the environment of the agent that started it, to which a project may have added.
_KEPT_UNATTENDED = ("HOME", "USER", "LOGNAME", "PATH", "SHELL", "LANG", "TZ", "TMPDIR", "XDG_RUNTIME_DIR")
_KEPT_ENDINGS = ("_PROXY", "DBUS_SESSION_BUS_ADDRESS")


def chosen_model(home: Home, settings: Settings, *, unattended: bool) -> Chat:
    """Returns the command, or else the endpoint. `unattended` says that nobody will see which it is."""
    if (settings.refine_command or unattended) and (repository := _repository_around(home.settings_file)):
        raise InvalidInput(
            f"{home.settings_file} lies in the repository {repository}, and a project's files may not "
            "choose a command or a schedule for `refine`. Keep AFTERWORD_HOME outside it."
        )
    if settings.refine_command:
        environment = {name: value for name, value in os.environ.items() if not unattended or _is_kept(name)}
        return ChatCommand(words=settings.refine_command, environment=environment)
    if not settings.judge_url:
        raise InvalidInput(
            "No model is chosen. Set `refine_command`, or `judge_url` and `judge_model`, "
            f"in {home.settings_file}."
        )
    if not unattended:
        return ChatEndpoint.of(settings)
    if not (url := read_settings_file(home).get("judge_url")):
        raise InvalidInput(f"A scheduled run takes `judge_url` only from {home.settings_file}. Set it there.")
    return ChatEndpoint.of(settings.model_copy(update={"judge_url": url}))


def _is_kept(variable: str) -> bool:
    return variable in _KEPT_UNATTENDED or variable.upper().endswith(_KEPT_ENDINGS)


def _repository_around(file: Path) -> Path | None:
    """Finds a checkout that holds the file. One of the user's whole home folder is no project."""
    own = Path.home().resolve()
    folders = (each for each in file.parents if not own.is_relative_to(each))
    return next((each for each in folders if (each / ".git").exists()), None)
