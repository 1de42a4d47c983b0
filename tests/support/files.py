"""Exports as tests handle them."""

import json

from .harness import write_jsonl


def export_of(stack, *options):
    return stack.cli("export", *options).stdout


def entries_of(export, entry="record"):
    return [row for row in map(json.loads, export.splitlines()) if row.get("entry") == entry]


def import_text(stack, export, *options):
    """The report on that one store."""
    file = stack.user / "export.jsonl"
    file.write_text(export)
    [store] = stack.json("import", file, *options)["stores"]
    return store


def fates(store):
    return {fate: count for fate, count in store["fates"].items() if count}


def written_by_hand(path, *records, version=1):
    header = {"format": "afterword-export", "version": version}
    return write_jsonl(path, [header, *({"entry": "record"} | each for each in records), {"entry": "end"}])
