"""The keyword index's layout, which its writer and its reader share.

Each term carries its project's id. Postings and word frequencies are thus a project's own, and
a small project beside a huge one is searched and ranked as if it were alone.
"""

import json
import zlib
from pathlib import Path

import tantivy

from .. import analysis

SEQ, TERMS, ENTITIES = "seq", "terms", "entities"
MEMORY = "memory"  # a flag
GENERATION_KEY = "keyword_index"  # in `meta`: the name of the current folder
FORMAT = f"v{analysis.VERSION}"


def scoped(project: int, term: str) -> str:
    return f"{project}:{term}"


def create_index(folder: Path) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field(SEQ, indexed=True, fast=True)
    schema.add_text_field(TERMS, tokenizer_name="whitespace", index_option="freq")
    schema.add_text_field(ENTITIES, stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_boolean_field(MEMORY, indexed=True)
    folder.mkdir(parents=True)
    tantivy.Index(schema.build(), str(folder))


def open_index(folder: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")
    return index


def verify_checksums(folder: Path) -> None:
    """tantivy ends each file with a footer that holds its CRC, but never checks it when opening."""
    for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
        for path in folder.glob(segment["segment_id"].replace("-", "") + ".*"):
            content = memoryview(path.read_bytes())
            footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
            if zlib.crc32(content[:footer]) != json.loads(bytes(content[footer:-8]))["crc"]:
                raise ValueError(f"{path.name} fails its checksum")


def is_damage(error: BaseException) -> bool:
    """tantivy reports a bad file as an error or, from deep inside, as a panic."""
    return isinstance(error, ValueError | OSError) or type(error).__name__ == "PanicException"
