"""A search returns what is news to the context that asks."""

from ...support.agent import ids_in
from ...support.mcp_server import serving

FINDING = "The thumbnail queue stalls because its worker holds the resize lock"
HELD = "that your context already holds"


def test_a_search_leaves_out_the_prompt_and_the_calls_of_its_own_context(new_agent):
    earlier, asking = new_agent(), new_agent()
    earlier.send(earlier.session.reply(FINDING))
    asking.prompt("Why does the thumbnail queue stall again?")
    for number in range(40):
        asking.bash(f"inspect thumbnail queue {number}", "the thumbnail queue stalls")
    found = asking.call("search", query="Why does the thumbnail queue stall again?", limit=3)
    assert found.count("thumbnail") == 1 and FINDING in found.splitlines()[0] and HELD in found


def test_a_listing_leaves_them_out_too(new_agent):
    earlier, asking = new_agent(), new_agent()
    earlier.bash("make thumbnails")
    asking.bash("make posters")
    found = asking.call("search", query="", kind="command")
    assert "thumbnails" in found and "posters" not in found


def test_what_was_injected_or_returned_does_not_come_again(stack, new_agent, memory, project):
    memory.remember("Always resize thumbnails in the worker")
    noted = memory.observe(FINDING).id
    asking = new_agent()
    assert ids_in(asking.call("search", query="thumbnail worker")) == [noted]
    assert asking.call("search", query="thumbnail worker").splitlines() == [
        f"Nothing else found in {project}.",
        f"Left out: 2 hits {HELD}.",
    ]
    assert noted not in asking.call("rate")
    assert FINDING in asking.call("show", id=noted)


def test_a_rule_that_was_injected_does_not_come_as_the_prompt_that_stated_it(new_agent):
    teaching = new_agent()
    teaching.prompt("From now on, always use pnpm in this repo.")
    teaching.end()
    assert "pnpm" not in new_agent().call("search", query="pnpm", kind="prompt")


def test_what_a_compaction_took_away_comes_again(agent, memory):
    memory.observe(FINDING)
    agent.bash("inspect thumbnail queue", "depth 412")
    assert FINDING in agent.call("search", query="thumbnail queue")
    agent.send(agent.session.compact("So far the thumbnail queue was measured."))
    agent.start("compact")
    agent.bash("restart thumbnail queue", "restarted")
    found = agent.call("search", query="thumbnail queue")
    assert FINDING in found and "depth 412" in found
    assert "restarted" not in found and "was measured" not in found


def test_a_subagent_and_its_caller_each_get_what_only_the_other_has_seen(agent, memory):
    memory.observe(FINDING)
    agent.bash("inspect thumbnail queue", "depth 412")
    assert FINDING in agent.call("search", query="thumbnail queue")
    agent.bash("trace thumbnail queue", "waiting on a lock", agent="scout")
    found = agent.call("search", query="thumbnail queue", subagent="scout")
    assert FINDING in found and "depth 412" in found and "waiting on a lock" not in found
    assert not ids_in(agent.call("search", query="thumbnail queue", subagent="scout"))
    found = agent.call("search", query="thumbnail queue")
    assert len(ids_in(found)) == 1 and "waiting on a lock" in found


def test_a_call_that_no_hook_announced_is_of_the_context_that_was_last_at_work(server, agent, stack, project):
    agent.prompt("Why does the thumbnail queue stall?")
    meta = {"sessionId": agent.id}
    assert not ids_in(server.call("search", query="thumbnail queue", meta=meta))
    agent.bash("ls", agent="scout")
    assert "Why does" in server.call("search", query="thumbnail queue", meta=meta)


def test_a_client_without_hooks_is_told_everything_each_time(stack, memory, project, tmp_path):
    """Its server outlasts its conversations, and nothing tells when one ends."""
    noted = memory.observe(FINDING).id
    with serving(stack, tmp_path, AFTERWORD_PROJECT=project) as server:
        assert [ids_in(server.call("search", query="thumbnail")) for _ in range(2)] == [[noted]] * 2


def test_small_talk_is_no_hit_but_a_short_turn_is_found_by_its_words(new_agent):
    greeting, working = new_agent(), new_agent()
    greeting.prompt("hi")
    greeting.end()
    for text in ("hey", "ok thanks, go ahead", "Resize thumbnails lazily, when first shown", "try avif"):
        working.prompt(text)
    for query in ("hi", "hello there", "resize thumbnails"):
        found = new_agent().call("search", query=query, limit=20)
        assert not [word for word in ('hi"', '"hey"', "go ahead", "avif") if word in found]
    assert "try avif" in new_agent().call("search", query="avif")


def test_lessons_without_a_query_say_how_many_more_there_are(agent, memory):
    for thing in ("invoices", "thumbnails", "passwords", "timetables", "postcodes"):
        memory.remember(f"Always validate {thing}")
    listed = agent.call("lessons", limit=2)
    assert len(ids_in(listed)) == 2 and "Not listed: 3 more" in listed
    assert "Not listed" not in agent.call("lessons")
