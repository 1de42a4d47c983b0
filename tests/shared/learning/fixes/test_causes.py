"""Telling an error from its wrapping, and a remedy from what else happened, on several toolchains."""

import pytest

from afterword.shared.learning.fixes import fixes_in, signatures
from afterword.shared.learning.fixes.history import PASSING, company_in
from afterword.shared.learning.fixes.runs import run_of
from afterword.shared.learning.fixes.symptoms import causes_of, digest, symptoms_of
from afterword.shared.learning.fixes.worth import CODE, CONVENTION, OWN_CODE, SET_UP
from afterword.shared.model.signatures import ANYWHERE

from .sessions import broke, edit, only_fix, ran, session

NO_TOML = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'tomli'"
MOVED = """error[E0382]: borrow of moved value: `rows`
 --> src/table.rs:9:20
  |
8 |     store(rows);
  |           ---- value moved here
9 |     println!("{}", rows.len());
  |                    ^^^^ value borrowed here after move

error: could not compile `tally` (bin "tally") due to 1 previous error"""
CLONED = edit("src/table.rs", "-    store(rows);", "+    store(rows.clone());")
UNSORTED = "app/io.py:1:1: I001 [*] Import block is un-sorted or un-formatted\nFound 1 error."


def causes(command, output, wrapping=()):
    return [each.message for each in causes_of(run_of(broke(command, output)), wrapping)]


@pytest.mark.parametrize(
    ("command", "output", "cause"),
    [
        ("cargo build", MOVED, "borrow of moved value: `rows`"),
        (
            "conda run -n lab python fit.py",
            f"{NO_TOML}\nERROR conda.cli.main_run:execute(125): `conda run fit.py` failed. (See above)",
            "No module named 'tomli'",
        ),
        (
            "dotnet build",
            "Bus.cs(4,9): warning CS0067: The event 'Bus.Idle' is never used [/a/Bus.csproj]\n"
            "Cart.cs(8,3): error CS0029: Cannot implicitly convert type 'Money' to 'int' [/a/Bus.csproj]\n"
            "Build FAILED.",
            "Cannot implicitly convert type 'Money' to 'int'",
        ),
        (
            "cargo check",
            "error[E0308]: mismatched types\n --> src/a.rs:2:9\n  |\n2 |     total\n"
            "  |     ^^^^^ expected `u8`, found `f32`",
            "mismatched types expected `u8`, found `f32`",
        ),
    ],
)
def test_the_cause_is_neither_a_trailer_nor_a_warning_and_keeps_its_detail(command, output, cause):
    assert causes(command, output) == [cause]


def test_a_tests_name_is_no_cause():
    assert causes("go test ./...", "--- FAIL: TestRefund (0.01s)\nFAIL") == []


def test_a_line_that_a_passing_check_prints_is_wrapping():
    noise = "error: telemetry socket 'stats.sock' is not available"
    ((mark, company),) = company_in(session(ran("make test", f"{noise}\n4 passed")))
    assert (mark, company) == (digest(signatures(noise)[0]), PASSING)
    output = f"{noise}\nerror: the schema 'orders' is out of date"
    assert causes("make test", output) == [noise.removeprefix("error: ")]
    assert causes("make test", output, {mark}) == ["the schema 'orders' is out of date"]


@pytest.mark.parametrize("aside", ["cargo install --path .", "git fetch", "mkdir -p out", "npm run"])
def test_what_merely_ran_in_between_is_no_remedy(aside):
    fix = only_fix(broke("cargo build", MOVED), ran(aside), CLONED, ran("cargo build"))
    assert [each.files for each in fix.remedies] == [["src/table.rs"]]
    assert fixes_in(session(broke("cargo build", MOVED), ran(aside), ran("cargo build"))) == []


def test_the_lines_shown_are_those_that_settled_it():
    several = edit(
        "src/table.rs",
        *("-// Counts rows.", "+// Counts the rows of a table.", " fn count() {"),
        *("-    let width = 80;", "+    let width = 100;", "     let rows = load();"),
        *("-    store(rows);", "+    store(rows.clone());"),
    )
    text = only_fix(broke("cargo build", MOVED), several, ran("cargo build")).text
    assert text.endswith("    - store(rows);\n    + store(rows.clone());\nIt then passed.")
    assert "width" not in text and "Counts" not in text


def test_among_many_changes_that_nothing_ties_to_the_error_none_is_kept():
    edits = [edit(f"src/part{n}.rs", f"-    a{n}();", f"+    b{n}();") for n in range(4)]
    failure = broke("./check.sh", "error: the golden ledger is out of date")
    assert fixes_in(session(failure, *edits, ran("./check.sh"))) == []


def test_the_failure_is_put_on_the_step_that_failed():
    fix = only_fix(
        broke("python probe.py; status=$?; rm -f probe.py", NO_TOML),
        ran("pip install tomli"),
        ran("python probe.py"),
    )
    assert fix.text.startswith("`python probe.py` failed with:")


def test_a_remedy_that_ran_twice_is_listed_once():
    denied = broke("./gen.sh", "bash: ./gen.sh: Permission denied")
    fix = only_fix(denied, ran("chmod +x gen.sh"), ran("chmod +x gen.sh && ./gen.sh"))
    assert fix.text.count("chmod +x") == 1


def test_a_fix_is_worth_what_the_agent_could_not_know():
    sorting = edit("app/io.py", "-import sys", " import os", "+import sys")
    moved = broke("cargo build", MOVED), CLONED, ran("cargo build")
    worths = [
        only_fix(broke("pytest", NO_TOML), ran("pip install tomli"), ran("pytest")).worth,
        only_fix(broke("ruff check .", UNSORTED), sorting, ran("ruff check .")).worth,
        only_fix(*moved).worth,
        only_fix(edit("src/table.rs", "+    store(rows);"), *moved).worth,
    ]
    assert worths == [SET_UP, CONVENTION, CODE, OWN_CODE] == sorted(worths, reverse=True)


def test_nothing_was_lacking_for_a_line_that_the_shell_could_not_expand():
    failure = broke("tally check conf/*.ini", "zsh:1: no matches found: conf/*.ini")
    assert fixes_in(session(failure, ran("pip install tally-extras"), ran("tally check conf/*.ini"))) == []


def test_a_command_with_many_new_settings_is_another_job():
    failure = broke("go test ./...", "panic: listen tcp6 [::1]:0: bind: operation not permitted")
    assert fixes_in(session(failure, ran("A=1 GOOS=plan9 GOARCH=arm go test -exec=true ./..."))) == []
    assert only_fix(failure, ran("GODEBUG=netdns=go go test ./...")).worth == SET_UP


def is_offered(fix, command, output):
    return not set(fix.signatures).isdisjoint(symptoms_of(run_of(broke(command, output))).signatures)


def test_a_short_complaint_behind_a_pipe_is_a_failure():
    assert run_of(ran("tally --terse 2>&1 | tail", "invalid option: --terse\nSee --help")).failed
    assert not run_of(ran("tally --brief 2>&1 | tail", "3 ledgers")).failed


@pytest.mark.parametrize(
    ("failed", "output", "passed", "told"),
    [
        ("cargo test a --lib", "error: no library targets found in package `tally`", "cargo test a", "--lib"),
        (
            "javac --release 40 A.java",
            "error: release version 40 not supported",
            "javac --release 17 A.java",
            "17",
        ),
        ("rspec", 'KeyError: key not found: "SHOP_URL"', "env $(cat .env) rspec", "env $(cat .env)"),
        (
            "tally show --json a,bulk,c",
            'Unknown JSON field: "bulk"',
            "tally show --json a,c,d",
            "without `bulk`",
        ),
    ],
)
def test_a_corrected_command_is_the_remedy_whatever_prose_was_edited_meanwhile(failed, output, passed, told):
    fix = only_fix(broke(failed, output), edit("README.md", "+More words."), ran(passed))
    assert told in fix.text.partition("instead running")[2]


def test_another_subcommand_on_other_things_is_no_correction():
    assert (
        fixes_in(session(broke("cargo deny check", "error: no such command: `deny`"), ran("cargo test a")))
        == []
    )


def test_a_surplus_argument_is_the_same_kind_of_error_for_any_name_but_not_for_a_flag():
    refusal = "error: unexpected argument '{}' found"
    fix = only_fix(broke("cargo test sums rates", refusal.format("rates")), ran("cargo test sums"))
    assert "(with fewer arguments)" in fix.text
    assert is_offered(fix, "cargo test tax fees", refusal.format("fees"))
    assert not is_offered(fix, "cargo test --fees", refusal.format("--fees"))


def test_a_long_message_is_of_the_same_kind_with_one_other_word():
    refusal = "fatal: The current branch {} has no upstream branch."
    fix = only_fix(broke("git push", refusal.format("menu")), ran("git push -u origin HEAD"))
    assert is_offered(fix, "git push", refusal.format("footer"))
    assert not is_offered(fix, "git push", "fatal: The current branch menu has multiple upstream branches.")


def test_a_formatter_does_not_mend_a_test():
    failure = broke("cargo test", "error: invalid format string: expected `}`, found `#`")
    assert fixes_in(session(failure, ran("cargo fmt"), ran("cargo test"))) == []


def test_an_error_that_followed_from_the_first_does_not_get_its_command():
    followed = "w.cpp:6:12: error: 'view' was not declared in this scope"
    first = f"w.cpp:5:10: error: 'span' is not a member of 'std'\n{followed}"
    fix = only_fix(broke("g++ w.cpp", first), ran("g++ -std=c++20 w.cpp"))
    assert is_offered(fix, "g++ w.cpp", first) and not is_offered(fix, "g++ w.cpp", followed)


def test_a_change_of_indentation_can_be_seen():
    indented = edit("Makefile", "-    wc -c tally", "+\twc -c tally")
    fix = only_fix(broke("make", "Makefile:12: *** missing separator.  Stop."), indented, ran("make"))
    assert "+ '\\twc -c tally'" in fix.text


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            "Rates.pm did not return a true value at t/a.t line 3.\nBEGIN failed--compilation aborted",
            "Rates.pm did not return a true value",
        ),
        ('Fatal error: Class "Rates" not found in /srv/a.php:9\nStack trace:', 'Class "Rates" not found'),
        ('Compiling 2 files\n** (System.EnvError) no variable "SHOP_URL"', 'no variable "SHOP_URL"'),
        ("PDOException: SQLSTATE[HY000]: General error: 1 no such table: rates", "1 no such table: rates"),
        (
            "Loading\nYour needs could not be met.\n  Problem 1\n    - It requires ext-gd but it is missing",
            "It requires ext-gd but it is missing",
        ),
        (
            'warning: variable "rate" is unused\nFailed, with --warnings-as-errors',
            'variable "rate" is unused',
        ),
    ],
)
def test_a_place_a_severity_or_a_complaint_marks_the_cause_in_any_tools_output(output, cause):
    assert causes("build", output) == [cause]


def test_a_complaint_that_the_pass_prints_too_is_not_the_cause():
    noise = "It runs slowly, as `libcurl` is not installed"
    failure = broke("pack install", f"{noise}\nThe package `ledger` requires ext-gd")
    fix = only_fix(failure, ran("pack install --without=ext-gd", noise))
    assert fix.error.message == "The package `ledger` requires ext-gd"


def test_an_unknown_command_is_the_remedy_only_if_nothing_else_happened():
    failure = broke("make test", "make: *** No rule to make target 'test'.  Stop.")
    assert "running `perl Makefile.PL`" in only_fix(failure, ran("perl Makefile.PL"), ran("make test")).text
    assert fixes_in(session(failure, ran("perl Makefile.PL"), ran("tally sum"), ran("make test"))) == []


@pytest.mark.parametrize(("option", "travels"), [("--keep-message", True), ("--ignore-immutable", False)])
def test_a_remedy_that_overrides_a_protection_stays_in_its_project(option, travels):
    fix = only_fix(broke("jj squash", "Error: Commit 3d742c37f4d7 is immutable"), ran(f"jj squash {option}"))
    assert (ANYWHERE in fix.signatures) == travels


def test_the_file_that_a_missing_module_names_is_the_remedy():
    missing = "  File \"app.py\", line 1, in <module>\nModuleNotFoundError: No module named 'site_rates'"
    edits = edit("app.py", "-WIDTH = 80", "+WIDTH = 100"), edit("site_rates.py", "+RATE = 2")
    assert only_fix(broke("python app.py", missing), *edits, ran("python app.py")).files == ("site_rates.py",)


def test_a_linters_rule_is_the_last_word_in_brackets():
    finding = "a/b.go:7:2: total - result 1 (error) is always nil (unparam)"
    assert "lint rule unparam" in signatures(finding)
