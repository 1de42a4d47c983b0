import pytest

from afterword.shared.learning.fixes import (
    failed,
    fixes_in,
    prevailing,
    purpose_of,
    routines_in,
    same_fix,
    signatures,
)
from afterword.shared.model.events import Outcome

from .sessions import broke, edit, only_fix, ran, record, session

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
UNDEFINED = "cart/cart.go:12:3: undefined: parsePrice"
UNCHECKED = "cart/io.go:7:2: Error return value of `f.Close` is not checked (errcheck)\n\tf.Close()\n\t^"
UNWRAPPED = "cart/db.go:9:9: error returned from external package is unwrapped (wrapcheck)\n\treturn err\n\t^"


PRICE_EDIT = edit("cart/cart.go", "-\tp := parsePrice(s)", "+\tp := money.Parse(s)")
CLOSE_EDIT = edit("cart/io.go", "-\tf.Close()", "+\t_ = f.Close()")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("go test ./... 2>&1 | tail -5", "--- FAIL: TestCart (0.1s)\nFAIL"),
        ("go build ./... 2>&1 | head", UNDEFINED),
        ("pytest -q || true", "2 failed, 5 passed in 0.3s"),
        ("npm test; echo done", "Tests:       1 failed, 3 passed\ndone"),
        ("python tools/load.py 2>&1 | tail -3", f"Traceback (most recent call last):\n{NO_YAML}"),
        ("cargo test", "test result: FAILED. 1 passed; 1 failed"),
    ],
)
def test_a_failure_with_a_hidden_status_is_a_failure(command, output):
    assert failed(ran(command, output))


@pytest.mark.parametrize(
    "call",
    [
        ran("cat build.log | tail", f"{UNDEFINED}\nFAIL"),
        ran("cd logs && grep -r Error . | head; ls", NO_YAML),
        ran("git log -3 | cat", "fatal: quoted in a commit message\nFAIL"),
        ran("gh run view 12 --log-failed | tail", "--- FAIL: TestCart (0.1s)"),
        ran("go test -v ./... | tail", "fatal: provoked by a test\nPASS\nok  \tshop\t0.1s"),
        ran("pytest | tail -1", "5 passed, 0 failed"),
        broke("pytest | grep FAILED", ""),
        ran("pytest", "Declined by the user.", Outcome.INTERRUPTED),
        record("reply", NO_YAML),
    ],
)
def test_showing_an_error_is_not_failing(call):
    assert not failed(call)


def test_a_fix_tells_the_error_the_change_and_the_pass():
    records = session(
        broke("cd /src/shop && go build ./...", UNDEFINED),
        edit("README.md", "+More words"),
        edit("web/theme.go", "+\tcolour := blue"),
        PRICE_EDIT,
        ran("go build ./... 2>&1"),
    )
    (fix,) = fixes_in(records)
    assert fix.text == (
        f"`go build ./...` failed with:\n> {UNDEFINED}\nFixed by:\n- editing cart/cart.go\n"
        "    - p := parsePrice(s)\n    + p := money.Parse(s)\nIt then passed."
    )
    assert fix.sources == [records[0], records[3], records[4]]
    assert fix.triggers == ("bash:go build", "path:cart/cart.go")
    assert set(fix.signatures) & set(signatures("other/place.go:80:1: undefined: parsePrice"))


@pytest.mark.parametrize(
    ("command", "error", "then", "remedy"),
    [
        ("pytest", NO_YAML, ["pip install pyyaml", "pytest -q"], "running `pip install pyyaml`"),
        ("pytest", NO_YAML, ["uv add pyyaml && pytest"], "running `uv add pyyaml`"),
        ("pytest", NO_YAML, ["uv run pytest"], "instead running `uv run pytest`"),
        (
            "python a.py",
            "bash: python: command not found",
            ["python3 a.py"],
            "instead running `python3 a.py`",
        ),
        ("pytest", "KeyError: 'DB_URL'", ["DB_URL=x pytest"], "instead running `DB_URL=x pytest`"),
        ("pytest", "KeyError: 'DB_URL'", ["export DB_URL=x && pytest"], "running `export DB_URL=x`"),
        ("npm ci", "npm ERR! code ERESOLVE", ["npm ci --legacy-peer-deps"], "--legacy-peer-deps`"),
        ("npm run tests", 'npm error Missing script: "tests"', ["npm run test:unit"], "`npm run test:unit`"),
        (
            "git push",
            "fatal: The current branch x has no upstream branch.",
            ["git push -u origin x"],
            "-u origin x`",
        ),
        (
            "git push",
            "error: failed to push some refs to 'h:r'",
            ["git pull -r", "git push"],
            "`git pull -r`",
        ),
        ("make test", "go: updates to go.mod needed", ["go mod tidy", "make test"], "`go mod tidy`"),
        (
            "npm test",
            "Error: connect ECONNREFUSED ::1:5432",
            ["docker compose up -d db", "npm test"],
            "up -d db`",
        ),
        (
            "rspec",
            'ERROR:  relation "users" does not exist',
            ["bin/rails db:migrate", "rspec"],
            "db:migrate`",
        ),
        ("./ci.sh", "bash: ./ci.sh: Permission denied", ["chmod +x ci.sh", "./ci.sh"], "`chmod +x ci.sh`"),
        ("gcc a.c", "a.c:(.text+0x1): undefined reference to `sqrt'", ["gcc a.c -lm"], "`gcc a.c -lm`"),
    ],
)
def test_a_command_can_be_the_remedy(command, error, then, remedy):
    assert remedy in only_fix(broke(command, error), *map(ran, then)).text


def test_a_test_that_the_code_failed_is_fixed_by_editing_the_code():
    output = "E       assert total(cart) == 12\nFAILED tests/test_cart.py::test_total - assert 10 == 12"
    change = edit("shop/cart.py", "-    return net", "+    return net + tax")
    fix = only_fix(broke("pytest tests/test_cart.py", output), change, ran("pytest", "9 passed"))
    assert fix.files == ("shop/cart.py",)


@pytest.mark.parametrize(
    "between",
    [
        [],
        [ran("git status"), ran("ls")],
        [edit("NOTES.md", "+Flaky")],
        [PRICE_EDIT, broke("go build", UNDEFINED)],
    ],
)
def test_a_pass_with_no_change_is_flaky(between):
    assert fixes_in(session(broke("go build", UNDEFINED), *between, ran("go build"))) == []


@pytest.mark.parametrize(
    "later",
    [
        ran("go test ./web/...", "ok"),
        ran("go test ./... -run TestOther", "ok"),
        ran("go test -short ./...", "ok"),
        ran("go vet ./..."),
        ran("go test ./... | head -2", "ok  \ta\nok  \tb"),
        ran("go test ./... >/dev/null 2>&1 || true"),
        ran("go test ./...", "Command running in background with ID: 7"),
        ran("git stash && go test ./...", "ok  \tshop"),
    ],
)
def test_a_narrower_other_or_unseen_pass_proves_nothing(later):
    assert fixes_in(session(broke("go test ./...", UNDEFINED), PRICE_EDIT, later)) == []


def test_a_long_stretch_of_work_is_not_a_fix():
    work = [edit(f"web/page{number}.go", "+\tx := 1") for number in range(30)]
    assert fixes_in(session(broke("go build", UNDEFINED), PRICE_EDIT, *work, ran("go build"))) == []


def test_a_vague_failure_has_no_fix():
    assert fixes_in(session(broke("make", "ERROR task failed"), PRICE_EDIT, ran("make"))) == []


def test_a_slip_in_half_written_code_is_not_kept():
    written = edit("cart/cart.go", "+\tp := parsePrice(s)")
    assert fixes_in(session(written, broke("go build", UNDEFINED), PRICE_EDIT, ran("go build"))) == []


def test_each_lint_rule_gets_its_own_fix_and_earlier_fixes_never_change():
    records = session(
        broke("make fmt && make lint", f"{UNCHECKED}\n{UNWRAPPED}"),
        CLOSE_EDIT,
        edit("cart/db.go", "-\treturn err", '+\treturn fmt.Errorf("load: %w", err)'),
        ran("make lint"),
        broke("pytest", NO_YAML),
        ran("pip install pyyaml && pytest"),
    )
    fixes = fixes_in(records)
    assert [fix.files for fix in fixes] == [("cart/io.go",), ("cart/db.go",), ()]
    for length in range(len(records)):
        earlier = fixes_in(records[:length])
        assert earlier == fixes[: len(earlier)]


def test_the_text_stays_short():
    edits = [
        edit("cart/cart.go", *(f"+parsePrice{n}{m} {'x' * 300} parsePrice" for m in range(40)))
        for n in range(9)
    ]
    assert len(only_fix(broke("go build", f"{UNDEFINED} {'y ' * 400}"), *edits, ran("go build")).text) <= 700


def test_the_same_remedy_is_told_from_another():
    def installing(command):
        return only_fix(broke("pytest", NO_YAML), ran(command), ran("pytest")).text

    def editing(change):
        return only_fix(broke("make lint", UNCHECKED), change, ran("make lint")).text

    assert same_fix(installing("pip install pyyaml"), installing("pip install -q pyyaml"))
    assert not same_fix(installing("pip install pyyaml"), installing("source .venv/bin/activate"))
    assert same_fix(editing(CLOSE_EDIT), editing(edit("cart/io.go", "-\tf.Close()", "+\treturn f.Close()")))
    assert not same_fix(
        editing(CLOSE_EDIT), editing(edit("cart/io.go", "+\t//nolint:errcheck", " \tf.Close()"))
    )


def test_a_routine_is_the_longest_run_of_meaningful_commands():
    records = session(
        ran("ruff check . && pytest -q"),
        PRICE_EDIT,
        ran("cd /src/shop && pytest -x 2>&1 | tail -3"),
        ran("git status"),
        ran("pytest tests/test_cart.py::test_total"),
        ran("ruff format . && ruff check ."),
        ran("git commit -am 'test the build'"),
    )
    (routine,) = routines_in(records)
    assert routine.steps == ("ruff format .", "ruff check .", "pytest")
    assert routine.sources == (records[2], records[5])


def test_a_suppression_of_another_rule_is_not_part_of_a_fix():
    hush = edit("cart/io.go", "-\tf.Close()", "+\tf.Close() //nolint:gosec // read only")
    fix = only_fix(broke("make lint", UNCHECKED), hush, CLOSE_EDIT, ran("make lint", "0 issues."))
    assert ("_ = f.Close()" in fix.text, "nolint" in fix.text) == (True, False)


def test_lines_that_were_only_indented_are_not_shown():
    guard = edit(
        "cart/cart.go", "-\tlogPrice(s)", "-\tparsePrice(s)", "+\t\tlogPrice(s)", "+\t\tmoney.Parse(s)"
    )
    fix = only_fix(broke("go build ./...", UNDEFINED), guard, ran("go build ./..."))
    assert ("money.Parse" in fix.text, "logPrice" in fix.text) == (True, False)


@pytest.mark.parametrize(
    ("change", "fixes"),
    [
        (edit("cart.py", "+    total = round(total, 2)"), 1),
        (edit("cart.py", "+    print(rows)"), 0),
        (edit("cart.py", "+    logger.debug(rows)"), 0),
        (edit("tests/test_cart.py", "+    freeze_rates()"), 1),
        (edit("tests/test_cart.py", "-    assert total == 3", "+    assert total == 4"), 0),
    ],
)
def test_debug_output_and_a_changed_expectation_fix_nothing(change, fixes):
    failure = broke(
        "pytest", "FAILED tests/test_cart.py::test_total - AssertionError: total is off\n1 failed"
    )
    assert len(fixes_in(session(failure, change, ran("pytest", "4 passed")))) == fixes


@pytest.mark.parametrize(("later", "fixes"), [("eslint --no-eslintrc src", 1), ("eslint src", 0)])
def test_a_corrected_command_keeps_the_options_that_were_accepted(later, fixes):
    failure = broke("eslint --no-eslintrc --terse src", "Error: unknown flag: --terse")
    assert len(fixes_in(session(failure, ran(later, "ok")))) == fixes


def test_a_failure_breaks_a_routine():
    assert routines_in(session(ran("make lint"), broke("make test", "FAIL"), ran("make build"))) == []


def test_one_variant_of_a_routine_prevails():
    counts = {"fmt && lint && test": 9, "lint && test": 10, "migrate && seed": 3}
    assert prevailing(counts) == ["fmt && lint && test", "migrate && seed"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd /a && go test ./... -run TestX 2>&1 | tail", ("test", "go test ./...")),
        ("CI=1 uv run pytest tests/test_a.py -q", ("test", "uv run pytest")),
        ("npm run lint:fix", ("lint", "npm run lint:fix")),
        ("ruff format src", ("format", "ruff format")),
        ("bash -lc 'cargo build --release'", ("build", "cargo build")),
        ("./gradlew test", ("test", "./gradlew test")),
        ("git commit -m \"$(cat <<'EOF'\nmake test\nEOF\n)\"", None),
        ("test -f a && ls build", None),
        ("pip install pytest", None),
        ("pytest --version", None),
        ("", None),
    ],
)
def test_a_commands_purpose(command, expected):
    assert purpose_of(command) == expected
