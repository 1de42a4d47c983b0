"""Stated limits on input. Past one, the input is refused at once."""

EVENT_BYTES = 16 * 2**20  # one hook payload or one transcript line; producers/hook.py repeats it
TEXT_CHARS = 64_000  # a memory or a query; a longer prompt or reply is kept as an excerpt
METADATA_BYTES = 16_000
METADATA_DEPTH = 16
RESULTS = 1_000
NAME_CHARS = 100  # a project's name
SPOOL_FILES = 50_000
