"""The keyword index's layout, which its writer and its reader share.

Each term carries its project's id. Postings and word frequencies are thus a project's own, and
a small project beside a huge one is searched and ranked as if it were alone.
"""

from pathlib import Path

import tantivy

from ...text import analysis

SEQ, TERMS, ENTITIES = "seq", "terms", "entities"
MEMORY = "memory"  # a flag
GENERATION_KEY = "keyword_index"  # in `meta`: the name of the current folder
FORMAT = f"v{analysis.VERSION}"


def scoped(project: int, term: str) -> str:
    return f"{project}:{term}"


def _schema() -> tantivy.Schema:
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field(SEQ, indexed=True, fast=True)
    schema.add_text_field(TERMS, tokenizer_name="whitespace", index_option="freq")
    schema.add_text_field(ENTITIES, stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_boolean_field(MEMORY, indexed=True)
    return schema.build()


def create_index(folder: Path) -> None:
    folder.mkdir(parents=True)
    tantivy.Index(_schema(), str(folder))


def open_index(folder: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(folder))
    if index.schema != _schema():
        raise ValueError("its fields are not the expected ones")
    index.config_reader("manual")
    return index


def is_damage(error: BaseException) -> bool:
    """Tells whether an error is how tantivy reports a bad file, which from deep inside is a panic."""
    return isinstance(error, ValueError | OSError) or type(error).__name__ == "PanicException"
