import asyncio
import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest

from afterword.client import AsyncClient, Client, InvalidInput, NotFound
from afterword.shared.model import limits

HIT_FIELDS = {"id", "kind", "text", "score", "project", "session", "ref", "time", "metadata"}


def test_a_memory_is_searchable_as_soon_as_remember_returns(memory, project):
    saved = memory.remember("We chose jose", metadata={"topic": "auth", "n": [1, None]})
    [hit] = memory.search("jose", mode="keyword")
    assert (hit.id, hit.kind, hit.text, hit.project) == (saved.id, "memory", "We chose jose", project)
    assert hit.metadata == {"topic": "auth", "n": [1, None]}
    assert memory.show(saved.id) == saved


def test_a_captured_turn_is_found_by_meaning_after_a_drain(stack, project, memory):
    turns = ["Keep customer orders in Postgres from now on", "The login button should be dark green"]
    stack.import_conversation(project, turns)
    stack.drain()
    assert memory.search("which database stores purchases", 1)[0].text == turns[0]


def test_list_gives_the_newest_first_up_to_the_limit(memory):
    for text in ("one", "two", "three"):
        memory.remember(text)
    assert [hit.text for hit in memory.list(2)] == ["three", "two"]


def test_remembering_again_is_safe(memory):
    assert memory.remember("Use pnpm").id == memory.remember("Use pnpm").id
    assert len(memory.list()) == 1


def test_an_edit_keeps_the_id_and_the_metadata_and_only_the_new_words_find_it(stack, project, memory):
    saved = memory.remember("Use npm", metadata={"topic": "tools"})
    edited = memory.edit(saved.id, "Prefer yarn")
    assert (edited.id, edited.metadata) == (saved.id, {"topic": "tools"})
    assert (stack.found(project, "npm"), stack.found(project, "yarn")) == ([], ["Prefer yarn"])


@pytest.mark.parametrize("mode", ["keyword", "vector", "hybrid"])
def test_a_forgotten_memory_is_gone_at_once_and_takes_no_place_in_results(stack, memory, mode):
    best, other = memory.remember("Deploy on Fridays"), memory.remember("We deploy from the main branch")
    stack.drain()
    assert [hit.id for hit in memory.search(best.text, 1, mode=mode)] == [best.id]
    memory.forget(best.id)
    assert [hit.id for hit in memory.search(best.text, 1, mode=mode)] == [other.id]
    assert [hit.id for hit in memory.list()] == [other.id]


def test_forgetting_takes_the_earlier_versions_too(stack, memory):
    saved = memory.edit(memory.remember("first wording").id, "second wording")
    memory.forget(saved.id)
    assert stack.rows("SELECT text FROM versions WHERE record = ?", saved.id) == []


@pytest.mark.parametrize(("method", "more"), [("show", []), ("forget", []), ("edit", ["text"])])
def test_an_unknown_id_is_an_error(memory, method, more):
    with pytest.raises(NotFound, match="nosuchid"):
        getattr(memory, method)("nosuchid", *more)


def test_only_the_general_scope_crosses_projects(stack, project, memory):
    memory.remember("kakapo of the project")
    general = memory.remember("kakapo of everyone", scope="general")
    try:
        assert general.project == "general"
        assert stack.found(f"{project}-other", "kakapo") == ["kakapo of everyone"]
    finally:
        memory.forget(general.id)


def test_a_text_at_the_limit_is_kept_whole(memory):
    text = "word " * (limits.TEXT_CHARS // 5)
    assert memory.show(memory.remember(text).id).text == text


def nested(levels):
    return {"in": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": " "}, "empty"),
        ({"text": "x" * (limits.TEXT_CHARS + 1)}, "limit is 64,000"),
        ({"scope": "world"}, "project or general"),
        ({"metadata": {"a": object()}}, "JSON values"),
        ({"metadata": {"a": float("nan")}}, "JSON values"),
        ({"metadata": {"a": "x" * limits.METADATA_BYTES}}, "limited to"),
        ({"metadata": nested(limits.METADATA_DEPTH + 1)}, "limited to"),
    ],
)
def test_a_bad_memory_is_refused_with_the_cause(memory, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        memory.remember(**{"text": "fine"} | arguments)
    assert memory.list() == []


@pytest.mark.parametrize("limit", [0, -1, 1.5, 2**40])
def test_a_bad_limit_is_refused(memory, limit):
    for call in (lambda: memory.list(limit), lambda: memory.search("x", limit)):
        with pytest.raises(InvalidInput, match="limit"):
            call()


@pytest.mark.parametrize("timeout", [0, -1, float("inf"), "5"])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises(InvalidInput, match="timeout"):
        Client(timeout=timeout)


def test_threads_that_share_a_client_each_get_their_own_answer(memory):
    texts = [f"note {number}" for number in range(20)]
    with ThreadPoolExecutor(8) as pool:
        assert [record.text for record in pool.map(memory.remember, texts)] == texts


def test_the_async_client_mirrors_every_method():
    public = [name for name in vars(Client) if not name.startswith("_")]
    assert [
        name for name in public if not inspect.iscoroutinefunction(getattr(AsyncClient, name, None))
    ] == []


def test_the_async_client_remembers_edits_finds_and_forgets(stack, project):
    async def scenario():
        async with AsyncClient(project) as memory:
            kept, dropped = await asyncio.gather(memory.remember("Use npm"), memory.remember("Use tabs"))
            await memory.edit(kept.id, "Use pnpm")
            await memory.forget(dropped.id)
            with pytest.raises(NotFound):
                await memory.show(dropped.id)
            return await memory.list(), await memory.search("pnpm")

    assert [[hit.text for hit in hits] for hits in asyncio.run(scenario())] == [["Use pnpm"]] * 2


def test_each_command_prints_json_for_programs(stack, project):
    saved = stack.json("remember", "Use npm", "--project", project, "--meta", "topic=tools")
    assert stack.json("edit", saved["id"], "Use pnpm")["metadata"] == {"topic": "tools"}
    assert [version["text"] for version in stack.json("show", saved["id"])["versions"]] == ["Use npm"]
    for command in (["list"], ["search", "pnpm"]):
        [hit] = stack.json(*command, "--project", project)
        assert hit.keys() >= HIT_FIELDS
        assert hit["text"] == "Use pnpm"
    assert stack.json("forget", saved["id"]).items() >= {"ids": [saved["id"]], "out_of_reach": []}.items()
    assert stack.json("list", "--project", project) == []


def test_a_failing_command_prints_the_cause_and_the_remedy(stack):
    result = stack.cli("forget", "nosuchid", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "No record has the id 'nosuchid'. `afterword search`" in result.stderr


def test_a_search_by_meaning_waits_for_what_the_same_client_has_just_written(stack, memory, monkeypatch):
    monkeypatch.setattr("afterword.client.client._EMBEDDING_SECONDS", 60)
    stack.drain()
    saved = memory.remember("We chose jose over jsonwebtoken: it runs on the edge runtime")
    assert [hit.id for hit in memory.search("which JWT library?", mode="vector")] == [saved.id]
