"""Which fix a failure brings, through the real hook."""

import pytest

from afterword.shared.serving.fixes import ELSEWHERE, SAME_KIND

from ...support.agent import ids_in
from ...support.scenes import in_days

NO_TOML = "ModuleNotFoundError: No module named 'tomli'"
NO_FLAG = "error: unknown flag: --terse"
NO_PYTHON = "bash: python: command not found"


def fails(agent, command, output):
    return agent.bash(command, error=f"Exit code 1\n{output}")


def mends(agent, command, output, *remedies, then=None):
    """Each remedy is a command, or a file with its old and its new text."""
    fails(agent, command, output)
    for remedy in remedies:
        agent.bash(remedy) if isinstance(remedy, str) else agent.send(agent.session.edit(*remedy))
    agent.bash(then or command)
    agent.end()


def unknown_type(name):
    return f"src/{name}.ts(4,15): error TS18046: '{name}' is of type 'unknown'."


def mismatch(line, detail):
    return f"error[E0308]: mismatched types\n --> src/a.rs:2:5\n  |\n2 |     {line}\n  |     ^^^ {detail}"


def test_the_same_kind_of_error_gets_the_fix_and_is_told_apart(new_agent):
    narrowed = ("src/reason.ts", "log(reason.message)", "log((reason as Error).message)")
    mends(new_agent(), "npx tsc", unknown_type("reason"), narrowed)
    same, alike = (fails(new_agent(), "npx tsc", unknown_type(name)) for name in ("reason", "fault"))
    assert "as Error" in same and SAME_KIND not in same
    assert "as Error" in alike and SAME_KIND in alike


@pytest.mark.parametrize(
    ("command", "first", "remedy", "later"),
    [
        (
            "cargo build",
            mismatch("count;", "expected `u32`, found `()`"),
            ("src/a.rs", "count;", "count"),
            mismatch("label", "expected `String`, found `&str`"),
        ),
        (
            "pytest",
            "E   KeyError: 'region'\nFAILED tests/test_tax.py::test_rate - KeyError: 'region'",
            ("tax.py", "row['region']", "row.get('region')"),
            "E   ZeroDivisionError: division by zero\nFAILED tests/test_tax.py::test_rate",
        ),
        ("pytest", NO_TOML, "pip install tomli", NO_TOML.replace("tomli", "arrow")),
    ],
)
def test_a_look_alike_with_another_cause_gets_nothing(new_agent, command, first, remedy, later):
    mends(new_agent(), command, first, remedy)
    assert "Fixed by" in fails(new_agent(), command, first)
    assert fails(new_agent(), command, later) == ""


def test_a_refused_flag_is_about_its_own_program(new_agent):
    mends(new_agent(), "tally sum --terse", NO_FLAG, then="tally sum --brief")
    assert "with `--brief`, without `--terse`" in fails(new_agent(), "tally list --terse", NO_FLAG)
    assert fails(new_agent(), "ledger list --terse", NO_FLAG) == ""


def test_a_line_that_comes_with_many_different_failures_stops_counting(new_agent):
    banner = "error: the build daemon reported 'degraded' health"
    faults = [f"error: the {name} manifest is not signed" for name in ("web", "jobs", "billing", "search")]
    earlier = new_agent()
    for fault in faults[:3]:
        fails(earlier, "forge build", f"{banner}\n{fault}")
    earlier.end()
    mends(new_agent(), "forge build", f"{banner}\n{faults[3]}", "forge update search")
    assert "forge update search" in fails(new_agent(), "forge build", f"{banner}\n{faults[3]}")
    assert fails(new_agent(), "forge build", f"{banner}\n{faults[0]}") == ""


def test_only_a_fix_about_the_machine_comes_in_another_project_and_names_no_file(own_home, new_agent):
    home = own_home()
    mends(new_agent("payroll", home), "python tools/salaries.py", NO_PYTHON, then="python3 tools/salaries.py")
    mends(new_agent("payroll", home), "pytest", NO_TOML, "pip install tomli")
    missing = 'npm error Missing script: "check"'
    mends(new_agent("payroll", home), "npm run check", missing, then="npm run typecheck")

    offered = fails(new_agent("blog", home), "python build.py", NO_PYTHON)
    assert "python3" in offered and ELSEWHERE in offered
    assert "salaries" not in offered and "payroll" not in offered
    assert fails(new_agent("blog", home), "pytest", NO_TOML) == ""
    assert fails(new_agent("blog", home), "npm run check", missing) == ""
    with home.client("payroll") as memory:
        memory.edit(ids_in(offered)[0], "On the payroll host, use python3")
    assert fails(new_agent("blog", home), "python build.py", NO_PYTHON) == ""


def test_a_command_that_failed_in_two_sessions_is_mentioned_at_the_start_until_it_works(new_agent):
    mends(new_agent(), "tally sum --terse", NO_FLAG, then="tally sum --brief")
    assert "failed in" not in new_agent().start()
    mends(new_agent(), "tally sum --terse", NO_FLAG, then="tally sum --brief")
    assert (
        f'failed in 2 sessions] "tally sum --terse" with "{NO_FLAG}"; '
        'fixed by "running it with `--brief`, without `--terse`"'
    ) in new_agent().start()


def test_a_failure_that_no_longer_happens_is_not_mentioned(new_agent):
    for agent in (new_agent(), new_agent()):
        fails(agent, "shfmt -l .", "bash: shfmt: command not found")
        agent.end()
    assert "failed in 2 sessions" in new_agent().start()
    (agent := new_agent()).bash("shfmt -l scripts")
    agent.end()
    assert "failed in" not in new_agent().start()


def test_a_failing_test_is_not_mentioned_at_the_start(new_agent):
    for agent in (new_agent(), new_agent()):
        fails(agent, "pytest", "E   KeyError: 'region'\nFAILED tests/test_tax.py::test_rate")
        agent.end()
    assert "failed in" not in new_agent().start()


@pytest.mark.parametrize(
    ("rule", "is_against"),
    [
        ("Always use uv, never pip", True),
        ("Never run pip install", True),
        ("Always pin what pip adds", False),
    ],
)
def test_a_fix_that_goes_against_a_rule_says_so_and_is_no_order(memory, new_agent, rule, is_against):
    mends(new_agent(), "pytest", NO_TOML, "pip install tomli")
    saved = memory.remember(rule)
    memory.drain()
    for offered in (fails(new_agent(), "pytest", NO_TOML), new_agent().prompt(f"I get {NO_TOML}")):
        heading, _, line = offered.partition("`pytest` failed")
        assert (f"goes against the user's rule {saved.id}" in line) == is_against
        assert [each for each in heading.splitlines() if each.endswith(":")][-1] == (
            "Context:" if is_against else "Do:"
        )


def test_a_fix_of_the_agents_own_code_fades_before_one_of_the_set_up(memory, new_agent):
    mends(new_agent(), "pytest", NO_TOML, "pip install tomli")
    agent = new_agent()
    agent.send(agent.session.edit("src/reason.ts", "", "log(reason.message)"))
    mends(agent, "npx tsc", unknown_type("reason"), ("src/reason.ts", "(reason.", "((reason as Error)."))
    memory.consolidate(as_of=in_days(90))
    assert [each.title for each in memory.list() if each.type == "fix"] == [
        "Fix for: No module named 'tomli'"
    ]
    assert "as Error" in fails(new_agent(), "npx tsc", unknown_type("reason"))


def test_a_known_error_brings_its_fix_though_a_pipe_hides_the_status(new_agent):
    line = "The ledger speaks protocol nine"
    mends(new_agent(), "tally sum", line, then="tally sum --protocol=nine")
    assert "--protocol=nine" in new_agent().bash("tally sum 2>&1 | tail", line)
    assert new_agent().bash("tally sum 2>&1 | tail", "Three ledgers are summed") == ""


def test_a_fix_is_not_offered_to_a_command_that_already_has_its_remedy(new_agent):
    line = "error: the ledger `rates` is not linked"
    mends(new_agent(), "tally sum", line, then="tally sum --link")
    assert "--link" in fails(new_agent(), "tally sum rates", line)
    assert fails(new_agent(), "tally sum --link rates", line) == ""


def test_a_prompt_that_only_resembles_a_fix_does_not_bring_it(new_agent):
    mends(new_agent(), "pytest", NO_TOML, "pip install tomli")
    assert "Fixed by" not in new_agent().prompt("Make pytest install the tomli module with pip")
    assert "Fixed by" in new_agent().prompt("How did we fix pytest when the tomli module was missing?")
