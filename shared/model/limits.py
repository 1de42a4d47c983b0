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

# A repository's history. The setting `commit_limit` says how many commits are read.
COMMIT_CHARS = 8_000  # a longer message is kept as an excerpt
COMMIT_PATHS = 500  # the files of one commit by which it can be found
COMMIT_PATHS_SHOWN = 20  # those that its record lists

# Files that are imported. The largest of several hundred real transcripts has 4 MB, and packs 15 to 1.
UNPACKED_RATIO = 200  # a compressed file may unpack to so many times its size,
UNPACKED_BYTES_OF_ANY_FILE = 64 * 2**20  # or to this, if that is more,
UNPACKED_BYTES = 2 * 2**30  # but never to more than this
UNPACKED_LINES_OF_ANY_FILE = 500_000  # a larger compressed file may hold a line for each of its bytes
PIPED_BYTES = 512 * 2**20  # a pipe is held in memory
DOCUMENT_BYTES = 128 * 2**20  # a file that is one JSON document, or one row of another program's database
DOCUMENT_VALUES = 6_000_000  # counted by commas and opening brackets; each takes about 100 bytes in memory
INSTRUCTIONS_BYTES = 2**20  # a CLAUDE.md or its like
DAMAGED_LINES = 10_000  # in one file
BLANK_LINES = 100_000  # in a row


def in_mebibytes(size: int) -> str:
    return f"{size // 2**20:,} MiB"


def is_deeper(value: object, levels: int) -> bool:
    """Tells whether mappings and lists lie within one another more than that many times."""
    layer = [value]
    for _ in range(levels + 1):
        if not (containers := [each for each in layer if isinstance(each, Mapping | list | tuple)]):
            return False
        layer = [item for c in containers for item in (c.values() if isinstance(c, Mapping) else c)]
    return True
