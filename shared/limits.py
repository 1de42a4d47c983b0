"""Stated limits on input. Past one, the input is refused at once."""

from collections.abc import Mapping

EVENT_BYTES = 16 * 2**20  # one hook payload or one transcript line; producers/hook.py repeats it
EVENT_DEPTH = 100
TEXT_CHARS = 64_000  # a memory or a query; a longer prompt or reply is kept as an excerpt
METADATA_BYTES = 16_000
METADATA_DEPTH = 16
RESULTS = 1_000
NAME_CHARS = 100  # a project's name
SPOOL_FILES = 50_000
SPOOL_BYTES = 2**30
# What may wait in the events stream; producers/hook.py repeats both. Past either, hooks spool.
WAITING_EVENTS = 50_000
WAITING_BYTES = 256 * 2**20
WAITING_REQUESTS = 5_000  # beyond which the oldest, long past their deadline, are dropped


def is_deeper(value: object, levels: int) -> bool:
    """Whether mappings and lists lie within one another more than that many times."""
    layer = [value]
    for _ in range(levels + 1):
        if not (containers := [each for each in layer if isinstance(each, Mapping | list | tuple)]):
            return False
        layer = [
            child for each in containers for child in (each.values() if isinstance(each, Mapping) else each)
        ]
    return True
