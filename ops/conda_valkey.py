"""Installs conda-forge's Valkey where the system has no Redis that will do, with no root and no service.

`python -m afterword.ops.conda_valkey` puts it in the virtual environment, as a checkout does.
"""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from ..config.settings import Settings
from ..shared.model.errors import Unavailable
from .stack.programs import GET_REDIS, VALKEY_IN_VENV, find_redis, users_valkey

_CHANNEL = "conda-forge"
_PACKAGE = "valkey-server 9.*"

Announce = Callable[[str], None]


def provide_redis(settings: Settings, announce: Announce) -> None:
    """Downloads a server for this user, unless there is one or the settings name one."""
    if not settings.redis_server and not _has_redis(settings):
        folder = users_valkey()
        try:
            with FileLock(folder.with_suffix(".lock")):
                if not _has_redis(settings):  # another command may have got it meanwhile
                    install_valkey(folder, announce)
        except OSError as error:
            raise Unavailable(f"Valkey cannot be put in {folder}: {error.strerror}. {GET_REDIS}") from error
    find_redis(settings)


def install_valkey(folder: Path, announce: Announce) -> None:
    """Installs Valkey in the folder, in place of whatever an interrupted download left there."""
    announce(f"Found no Redis 7 or Valkey, so Valkey is fetched from {_CHANNEL} (conda.anaconda.org).")
    shutil.rmtree(folder, ignore_errors=True)
    try:
        with tempfile.TemporaryDirectory() as cache:
            asyncio.run(_download(folder, Path(cache), announce))
    except Exception as error:  # the library's errors share no narrower class
        cause = " ".join(str(error).split()).rstrip(".")
        raise Unavailable(f"Valkey could not be fetched from {_CHANNEL}: {cause}. {GET_REDIS}") from error


async def _download(folder: Path, cache: Path, announce: Announce) -> None:
    import rattler  # it is large, and most commands never need it

    packages = await rattler.solve(
        [_CHANNEL],
        [_PACKAGE],
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    names = ", ".join(f"{each.name.normalized} {each.version}" for each in packages)
    megabytes = sum(each.size or 0 for each in packages) / 1e6
    announce(f"Downloading {megabytes:.0f} MB into {folder}: {names}.")
    await rattler.install(packages, folder, cache_dir=cache, execute_link_scripts=False, show_progress=False)


def _has_redis(settings: Settings) -> bool:
    try:
        find_redis(settings)
    except Unavailable:
        return False
    return True


if __name__ == "__main__":
    try:
        install_valkey(VALKEY_IN_VENV, print)
    except Unavailable as failure:
        sys.exit(str(failure))
