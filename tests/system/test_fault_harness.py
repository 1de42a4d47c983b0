"""The short form of the fault harness, and proof that its checker can fail."""

import json
import random
import subprocess
import sys
from dataclasses import asdict

import pytest

from benchmarks.agents import new_word
from benchmarks.faults.checker import Checker
from benchmarks.faults.ledger import Ledger, Mishap, Route, Span
from benchmarks.faults.load import made_up_secrets
from benchmarks.faults.plan import VICTIMS, plan

from ..support.harness import CHECKOUT, wait_for
from ..support.requirements import missing

LOAD = "--events 150 --rate 5 --hooked 1"
FAULTS = "--kills 9 --bursts 3 --starts 0 --freezes 1 --damages 2 --fills 1 --lulls 2 --hold 4"


@pytest.fixture(scope="module")
def report():
    command = [sys.executable, "-m", "benchmarks.faults", *LOAD.split(), *FAULTS.split(), "--json"]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.full
def test_nothing_is_lost_duplicated_orphaned_or_leaked(report):
    assert {name: cases for name, cases in report["failures"].items() if cases} == {}
    assert report["set_aside"] == 0


@pytest.mark.full
def test_that_run_had_every_fault_and_every_kind_of_event(report):
    faults = {
        *(f"kill {victim}" for victim in VICTIMS),
        "freeze",
        "lull",
        "damage keywords",
        "damage vectors",
    }
    assert faults <= set(report["done"])
    assert set(Route) - {Route.UNCONFIRMED} <= set(report["sent"])


@pytest.mark.full
def test_that_run_had_a_full_disk(report):
    if not report["small_disk"]:
        missing("no tmpfs can be mounted in a private namespace here")
    assert report["done"]["full disk"] == 1


def test_a_seed_fixes_the_plan():
    counts = {"kills": 20, "bursts": [1, 3], "starts": 1, "freezes": 2, "damages": 2, "fills": 1, "hold": 5}
    counts["lulls"] = 3
    first, again, other = (plan(random.Random(seed), **counts) for seed in (1, 1, 2))
    assert first == again != other


def test_the_checker_notices_what_is_missing_doubled_unindexed_or_secret(own_stack, session, project):
    stack, ledger, [secret, *_] = own_stack().up(), Ledger(), made_up_secrets(random.Random(0))
    kept, doubled, hidden, excused, hook, both, write = (new_word() for _ in range(7))
    routes = {both: Route.BOTH, write: Route.WRITE}
    for word in (kept, doubled, hidden, excused, hook, both, write):
        ledger.sent[word] = (routes.get(word, Route.HOOK), Span(0, 1))
    ledger.in_killed_redis = {excused, both}
    ledger.redis_kills = [Span(5, 6)]  # a later kill excuses nothing
    for word in (kept, doubled, doubled, "unnoted"):
        stack.hook(session.prompt(f"A prompt about {word}"))
    stack.drain()
    [(unembedded,)] = stack.rows("SELECT id FROM records WHERE text LIKE '%unnoted'")
    stack.rows("DELETE FROM pieces WHERE seq = (SELECT seq FROM records WHERE id = ?)", unembedded)
    stack.rows("UPDATE records SET text = ? WHERE id = ?", f"REDACTED {hidden}", unembedded)
    (leak := stack.home.logs / "leak.log").write_text(secret.text.upper())

    with stack.client(project) as memory:
        checker = Checker(stack, memory, ledger, [secret.secret])
        checker.compare()
    checker.search_for_secrets(stack.home.root.rglob("*"))
    assert {name: cases for name, cases in asdict(checker.failures).items() if cases} == {
        "acknowledged_writes_lost": [write],
        "hook_events_lost_while_redis_lived": [hook],
        "transcript_events_lost": [both],
        "duplicates": [doubled],
        "not_found_by_keyword": [hidden],
        "not_found_by_vector": [unembedded],
        "files_with_a_secret": [str(leak)],
    }
    assert checker.excused == {Mishap.IN_KILLED_REDIS: 1}

    assert checker.orphans() == []
    [supervisor] = stack.processes("supervisor")
    children = supervisor.children()
    supervisor.kill()
    wait_for(lambda: len(checker.orphans()) == len(children))
