"""The keyword index is derived: whatever happens to its files, it comes back from SQLite."""

import shutil

import pytest

from afterword.shared.search.keywords.writer import KeywordWriter
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.queues import finish_indexing, next_for_index
from afterword.shared.store.records import insert_record

from ...support.harness import wait_for

DAMAGES = {
    "deleted": None,
    "truncated": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "garbled": lambda content: b"\xff" + content[1:],
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize(
    "files", ["meta.json", "*.idx", "*.term", "*.pos", "*.fast", "*.fieldnorm", "*.store"]
)
def test_damage_to_any_file_queues_every_record_again(tmp_path, files, damage):
    db = open_database(tmp_path / "store.db")
    writer = KeywordWriter(tmp_path / "index", db)
    writer.open_or_rebuild()
    with transaction(db):
        common = {"project": 0, "kind": "memory", "type": "note", "time": 0, "importance": 1, "title": ""}
        insert_record(db, urgent=True, id="a", text="Rotate keys monthly", **common)
    writer.update({1})
    finish_indexing(db, next_for_index(db, 10))
    assert writer.open_or_rebuild() is None

    [file] = (tmp_path / "index").glob(f"*/{files}")
    content = file.read_bytes()
    file.unlink()  # the writer has it mapped, and cutting it short in place can end this process
    if damaged := DAMAGES[damage]:
        file.write_bytes(damaged(content))
    assert writer.open_or_rebuild()
    assert [row.seq for row in next_for_index(db, 10)] == [1]


def test_indexes_lost_under_a_running_stack_come_back_unasked(own_stack):
    stack = own_stack().up()
    with stack.client("shop") as memory:
        kept = memory.remember("Invoices are numbered per country")
        memory.forget(memory.remember("Invoices were once numbered globally").id)
        stack.drain()
        embedded = stack.rows("SELECT id, hash FROM embeddings")
        shutil.rmtree(stack.home.root / "index")
        memory.remember("Refunds take five days")
        wait_for(lambda: [hit.id for hit in memory.search("invoices", mode="keyword")] == [kept.id])
        assert memory.search("billing documents", 1, mode="vector")[0].id == kept.id
    assert set(embedded) <= set(stack.rows("SELECT id, hash FROM embeddings"))
