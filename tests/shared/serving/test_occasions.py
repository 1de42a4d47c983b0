"""A rule arrives when it applies: at the start if it fits, and else with the prompt or the call."""

import time
from datetime import datetime, timedelta

import pytest

from afterword.client import Client
from afterword.client.asking import ask
from afterword.shared.model.location import named
from afterword.shared.model.records import INFERRED_IMPORTANCE
from afterword.shared.protocol.serving import Lessons

from ...support.agent import ids_in
from ...support.stated import state

PNPM = "we use pnpm here"
GENERATED = "never touch src/generated, its overwritten by codegen"
BRANCHES = "branch names are always SHOP-123-short-desc"
CENTS = "prices are integer cents everywhere"


@pytest.fixture
def crowded(stack, memory, new_agent):
    """Four statements, of which a full start has room for none."""
    kinds = {PNPM: "configuration", GENERATED: "rule", BRANCHES: "rule", CENTS: "fact"}
    ids = {text: state(stack, new_agent(), text, kind=kind) for text, kind in kinds.items()}
    for n in range(60):
        memory.remember(f"Always mind point {n}", metadata={"n": n})
    return ids


def test_what_did_not_fit_the_start_comes_with_the_call(crowded, agent, memory):
    assert not set(ids_in(agent.start())) & set(crowded.values())
    assert agent.before("Bash", command="pnpm install && git checkout main") == ""
    assert ids_in(agent.before("Bash", command="npm install")) == [crowded[PNPM]]
    assert not agent.denied and agent.before("Bash", command="npm install") == ""
    assert ids_in(agent.before("Edit", file_path="src/generated/api.ts")) == [crowded[GENERATED]]
    assert ids_in(agent.before("Bash", command="git checkout -b wishlist")) == [crowded[BRANCHES]]


def test_what_did_not_fit_the_start_comes_with_the_prompt(crowded, agent):
    agent.start()
    assert agent.prompt("Make the footer a little taller") == ""
    assert crowded[PNPM] in ids_in(agent.prompt("Which package manager do we use?"))
    assert ids_in(agent.prompt("add a 10% discount to the cart price")) == [crowded[CENTS]]
    assert ids_in(agent.prompt("start a new branch for the wishlist")) == [crowded[BRANCHES]]


def test_a_prompt_of_one_word_brings_the_rule_for_that_call(memory, new_agent):
    rule = memory.remember("Never commit the scratch notes")
    memory.remember("The commit graph on the dashboard is drawn nightly")
    assert ids_in(new_agent().prompt("commit")) == [rule.id]


def test_a_rule_whose_occasion_is_named_in_passing_waits_for_the_call(stack, project, new_agent):
    rule = state(stack, new_agent(), BRANCHES)
    prompt = (
        "The wishlist page loads slowly, since every card fetches its own thumbnail and stock level. "
        "Batch those requests, cache the images, show placeholders meanwhile, and start a new branch for it."
    )
    [weighed] = [
        each for each in stack.json("why", prompt, "--project", project)["candidates"] if each["id"] == rule
    ]
    assert not weighed["served"] and "is needed" in weighed["reason"]
    assert ids_in(new_agent().before("Bash", command="git checkout -b wishlist")) == [rule]


def test_a_rule_that_is_only_inferred_waits_for_the_call(stack, new_agent):
    rule, prompt = state(stack, new_agent(), BRANCHES), "start a new branch for the wishlist"
    assert ids_in(new_agent().prompt(prompt)) == [rule]
    stack.rows("UPDATE records SET importance = ? WHERE id = ?", INFERRED_IMPORTANCE, rule)
    agent = new_agent()
    assert rule not in agent.prompt(prompt)
    assert ids_in(agent.before("Bash", command="git checkout -b wishlist")) == [rule]


def test_derived_triggers_are_shown_and_leave_a_rule_at_the_start(stack, memory, agent):
    rule = memory.remember(GENERATED)
    assert ids_in(agent.start()) == [rule.id] and agent.before("Edit", file_path="src/generated/a.ts") == ""
    assert "path:src/generated (derived from its words)" in stack.cli("show", rule.id).stdout
    assert stack.json("show", rule.id)["triggers"] == []


def test_derived_triggers_follow_an_edit_and_give_way_to_set_ones(stack, memory, new_agent):
    rule = memory.remember("Never push on a Friday")
    assert ids_in(new_agent().before("Bash", command="git push")) == [rule.id]
    memory.edit(rule.id, "Never rebase on a Friday")
    assert new_agent().before("Bash", command="git push") == ""
    assert ids_in(new_agent().before("Bash", command="git rebase main")) == [rule.id]
    stack.cli("trigger", rule.id, "bash:release")
    assert new_agent().before("Bash", command="git rebase main") == ""


def test_a_text_that_was_scrubbed_in_place_is_served_as_it_is_now(stack, memory, new_agent):
    rule = memory.remember("Never push to heron")
    assert "heron" in new_agent().before("Bash", command="git push")
    stack.rows("UPDATE records SET text = 'Never push to [REDACTED:host]' WHERE id = ?", rule.id)
    for text in (new_agent().before("Bash", command="git push"), new_agent().prompt("now push the branch")):
        assert rule.id in text and "heron" not in text


def test_a_start_orders_by_evidence_and_puts_the_setup_last(stack, project, memory, new_agent):
    twice = state(stack, new_agent(), "Always wrap errors with context")
    state(stack, new_agent(), "Always wrap errors with context")
    saved = memory.remember("Always sort imports").id
    once = state(stack, new_agent(), "Always name things in English")
    fact = state(stack, new_agent(), "The staging box is only reachable over the VPN", kind="fact")
    pinned = memory.pin(state(stack, new_agent(), "Always keep functions short")).id
    memory.remember("We chose jose over jsonwebtoken")
    start = [each for each in ids_in(new_agent().start()) if each in (twice, saved, once, fact, pinned)]
    assert start == [pinned, twice, saved, once, fact]
    assert [each["id"] for each in stack.json("profile", "--project", project)["rules"]] == start


def test_a_start_tells_the_agents_word_and_a_limit(stack, memory, new_agent):
    midnight = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    rule = memory.remember("Never merge to main", expires=(midnight + timedelta(days=3)).astimezone())
    own = state(stack, new_agent(), "Always vendor the parser", by_agent=True)
    start = new_agent().start()
    assert f"- [{rule.id}, until {midnight + timedelta(days=2):%Y-%m-%d}] Never merge to main" in start
    assert f'- [{own}, agent said] "Always vendor the parser"' in start


def test_the_projects_rule_prevails_over_a_general_one(own_home):
    stack = own_home()
    with Client("general") as everywhere, Client("shop") as shop:
        general = [
            everywhere.remember(text).id for text in ("Never deploy on Fridays", "Always sign commits")
        ]
        local = [shop.remember(text).id for text in ("Always deploy on Fridays", "always sign commits.")]

        def served(project, event, **fields):
            payload = {"session_id": str(time.time()), "cwd": "/x", "hook_event_name": event} | fields
            return sorted(ids_in(stack.hook(payload, project)["hookSpecificOutput"]["additionalContext"]))

        assert served("shop", "SessionStart") == sorted(local)
        assert served("shop", "UserPromptSubmit", prompt="Can we deploy on a Friday?") == local[:1]
        assert (
            served("shop", "PreToolUse", tool_name="Bash", tool_input={"command": "make deploy"}) == local[:1]
        )
        lessons = ask(Lessons(query="", limit=5), named("shop")).records
        assert sorted(each.id for each in lessons) == sorted(local)
        assert served("blog", "SessionStart") == sorted(general)
        shop.archive(local[0])
        assert served("shop", "SessionStart") == sorted([general[0], local[1]])
