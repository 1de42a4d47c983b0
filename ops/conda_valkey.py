"""This program installs conda-forge's Valkey in the virtual environment, for systems whose Redis is too old.

It needs no root and starts no service. Run it as `python -m afterword.ops.conda_valkey`.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler

from .stack.programs import VALKEY_FOLDER

_PACKAGE = "valkey-server 9.*"


async def install_valkey(folder: Path) -> None:
    """Installs Valkey in the folder, through a temporary cache so that nothing stays outside it."""
    with tempfile.TemporaryDirectory() as cache:
        records = await rattler.solve(
            ["conda-forge"],
            [_PACKAGE],
            gateway=rattler.Gateway(cache_dir=Path(cache)),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(install_valkey(VALKEY_FOLDER))
    except Exception as error:  # the library's errors share no narrower class
        sys.exit(f"Valkey could not be installed from conda-forge: {error}")
    print(f"Valkey is installed in {VALKEY_FOLDER}.")
