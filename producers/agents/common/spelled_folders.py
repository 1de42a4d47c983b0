"""Finding the folder that an agent has named one of its own after, with dashes in place of signs."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path


def folders_spelled(spelling: str, dashed: Callable[[str], str], within: str = "/") -> Iterator[str]:
    """Yields the folders whose path is so spelled. `dashed` spells one name, with the dash before it."""
    if not spelling:
        yield within
    elif os.access(within, os.R_OK):
        for child in sorted(Path(within).iterdir()):
            part = dashed(child.name)
            if f"{spelling}-".startswith(f"{part}-") and child.is_dir():
                yield from folders_spelled(spelling.removeprefix(part), dashed, str(child))
