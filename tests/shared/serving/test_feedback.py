"""Serves, ratings and what they change, on the real stack."""

import secrets

import pytest

from afterword.client import InvalidInput, NotFound

from ...support.agent import ids_in
from .test_channels import JWT, MISSING, fix_an_error


def rating(record, word, evidence="It was followed in the patch"):
    return {"id": record.id, "rating": word, "evidence": evidence}


def ratings_of(stack, record):
    return [(each["rating"], each["inferred"]) for each in stack.json("show", record.id)["ratings"]]


def test_stats_count_serves_characters_and_the_useful_rate_by_channel(stack, memory, project, agent):
    rule, other = memory.remember("Always use pnpm"), memory.remember("Never deploy on Fridays")
    lesson = memory.remember("Mind the gap", triggers=["bash:make"])
    opening, triggered = agent.start(), agent.before("Bash", command="make")
    stack.drain()
    memory.rate([rating(lesson, "ignored", "")], session=agent.id)
    memory.rate([rating(rule, "cited"), rating(other, "ignored"), rating(lesson, "shaped")], session=agent.id)
    stats = stack.json("stats", "--project", project)
    start, tool = stats["channels"]["start"], stats["channels"]["tool"]
    assert (start["serves"], start["chars"], start["stated"]["rate"]) == (2, len(opening), 0.5)
    assert (tool["serves"], tool["chars"], tool["stated"]["rated"]) == (1, len(triggered), 1)
    stack.cli("rate", rule.id, "cited", "I saw it follow this")
    assert "75% of 4" in stack.cli("stats", "--project", project).stdout


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ({"rating": "cited", "evidence": " "}, InvalidInput),
        ({"rating": "splendid"}, InvalidInput),
        ({"id": "nosuchrecord"}, NotFound),
    ],
)
def test_an_invalid_batch_is_refused_whole(stack, memory, bad, error):
    good, other = memory.remember("Always use pnpm"), memory.remember("Never deploy on Fridays")
    with pytest.raises(error):
        memory.rate([rating(good, "cited"), rating(other, "cited") | bad])
    assert stack.rows("SELECT * FROM ratings WHERE record IN (?, ?)", good.id, other.id) == []


def test_evidence_is_scrubbed_and_is_purged_with_its_record(stack, memory):
    saved, token = memory.remember("Always use pnpm"), f"ghp_{secrets.token_hex(18)}"
    memory.rate([rating(saved, "cited", f"It used {token} as told")])
    assert "as told" in stack.cli("show", saved.id).stdout and stack.files_holding(token) == []
    memory.forget(saved.id, purge=True)
    assert stack.files_holding("as told") == []


def test_a_memory_that_misleads_twice_is_withheld_until_the_user_confirms_it(memory, new_agent):
    wrong = memory.remember("Delete the lock file first", triggers=["bash:make"])
    right = memory.remember("Mind the gap", triggers=["bash:make"], metadata={"a": 1})
    for _ in range(5):
        memory.rate([rating(wrong, "cited")])
    assert memory.search("lock file", explain=True)[0].explanation["ratings"] > 0
    memory.rate([rating(wrong, "misled")])
    memory.rate([rating(wrong, "misled")])
    assert ids_in(new_agent().before("Bash", command="make")) == [right.id]
    [hit] = (each for each in memory.search("lock file", explain=True) if each.id == wrong.id)
    assert hit.explanation["ratings"] < -4
    memory.confirm(wrong.id)
    assert wrong.id in new_agent().before("Bash", command="make")


def test_a_new_memory_gets_the_kept_slot_and_stays_out_of_the_headline_rate(stack, memory, project, agent):
    new, *proven = (
        memory.remember("Mind the gap", triggers=["bash:make"], metadata={"n": n}) for n in range(4)
    )
    for _ in range(3):
        memory.rate([rating(each, "shaped") for each in proven])
    served = ids_in(agent.before("Bash", command="make"))
    assert len(served) == 3 and served[-1] == new.id
    stack.drain()
    memory.rate(
        [rating(new, "ignored"), {"id": served[0], "rating": "cited", "evidence": "x"}], session=agent.id
    )
    total = stack.json("stats", "--project", project)["total"]
    assert (total["stated"]["rate"], total["exploring"]["rate"]) == (1, 0)


@pytest.mark.parametrize(
    ("remedy", "passes", "inferred"),
    [
        ("pip install pyyaml", True, "shaped"),
        ("pip install pyyaml", False, "misled"),
        ("poetry install", True, "ignored"),
        ("echo pip install pyyaml", False, "ignored"),
    ],
)
def test_a_served_fix_is_rated_by_what_the_agent_did_next(
    stack, memory, project, new_agent, remedy, passes, inferred
):
    fix_an_error(new_agent())
    [fix], agent = memory.list(), new_agent()
    assert fix.id in agent.bash("python report.py", error=MISSING)
    agent.bash(remedy, "done")
    agent.bash("python report.py", "wrote report.html", error=None if passes else MISSING)
    agent.end()
    [rated] = stack.json("show", fix.id)["ratings"]
    assert (rated["rating"], rated["inferred"]) == (inferred, True)
    assert memory.show(rated["evidence"]).command == "python report.py"
    failure = stack.json("stats", "--project", project)["channels"]["failure"]
    assert (failure["inferred"]["rated"], failure["stated"]["rated"]) == (1, 0)


def test_a_fix_that_a_piped_command_brought_is_rated_too(stack, memory, new_agent):
    fix_an_error(new_agent())
    [fix], agent, piped = memory.list(), new_agent(), "python report.py 2>&1 | tail -1"
    assert fix.id in agent.bash(piped, "No module named 'yaml'")
    agent.bash("pip install pyyaml", "done")
    agent.bash(piped, "Still: No module named 'yaml'\nNo module named 'yaml'")
    agent.end()
    assert ratings_of(stack, fix) == [("misled", True)]


@pytest.mark.parametrize(("then", "inferred"), [("pnpm install", "shaped"), ("npm install", "ignored")])
def test_a_guard_is_rated_by_whether_the_mistake_was_repeated(stack, memory, agent, then, inferred):
    guard = memory.remember("Never use npm here", triggers=["bash:npm"], guard=True)
    agent.before("Bash", command="npm install")
    agent.bash(then, "done")
    agent.end()
    assert ratings_of(stack, guard) == [(inferred, True)]


def test_why_shows_what_would_be_injected_and_serves_nothing(stack, memory, project, agent):
    saved, other = memory.remember(JWT), memory.remember("The staging database lives in Frankfurt")
    memory.drain()
    prompt = "Why jose and not jsonwebtoken?"
    found = stack.json("why", prompt, "--project", project)
    assert [(each["id"], each["served"]) for each in found["candidates"]] == [
        (saved.id, True),
        (other.id, False),
    ]
    assert found["text"] == agent.prompt(prompt)
    stack.drain()
    assert "already served" in stack.cli("why", prompt, "--project", project, "--session", agent.id).stdout
    assert stack.json("show", saved.id)["serves"] == {"prompt": 1}
