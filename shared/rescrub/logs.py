"""Taking secrets out of the logs, which other processes are appending to meanwhile."""

import os
from contextlib import suppress
from pathlib import Path

from .findings import redactions_in
from .sweeper import Sweeper


def rescrub_log(path: Path, sweeper: Sweeper) -> None:
    """Writes stars over each secret where it stands, so that no line moves and none is lost."""
    with suppress(FileNotFoundError), path.open("r+b") as file:  # it may have been rotated away
        start = 0
        for line in file.readlines():
            text, starred = line.decode(errors="replace"), line
            for value, _ in redactions_in(text, sweeper.text(text, ())):
                starred = starred.replace(value.encode(), b"*" * len(value.encode()))
            if starred != line:
                os.pwrite(file.fileno(), starred, start)
            start += len(line)
