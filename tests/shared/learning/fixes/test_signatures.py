import time

import pytest

from afterword.shared.learning.fixes import signatures
from afterword.shared.model.signatures import is_exact

TRACEBACK = """Traceback (most recent call last):
  File "/home/ana/shop/app.py", line 3, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'"""

WRAPPED = "Error: This expression has type float but an expression was expected of type\n         {}"

# An error as a tool printed it, and as it comes up again.
RECURRENCES = [
    (TRACEBACK, TRACEBACK.replace("/home/ana", "C:\\work").replace("3", "71")),
    (TRACEBACK, " ".join(TRACEBACK.split())),
    (TRACEBACK, "why do I get ModuleNotFoundError: No module named 'yaml' when I run the tests?"),
    (TRACEBACK, "No module named yaml"),
    ("E       KeyError: 'tenant_id'\n", "KeyError: 'tenant_id'"),
    (
        'psycopg2.errors.UndefinedTable: relation "orders" does not exist\nLINE 1: SELECT 1',
        'ERROR:  relation "orders" does not exist',
    ),
    (
        "sqlite3.OperationalError: database is locked\n",
        "Getting OperationalError: database is locked in CI, any idea?",
    ),
    (
        "FileNotFoundError: [Errno 2] No such file or directory: '/srv/a/settings.yaml'\n",
        "FileNotFoundError: [Errno 2] No such file or directory: '/opt/b/settings.yaml'",
    ),
    (
        "ERROR: No matching distribution found for torch==9.1\n",
        "No matching distribution found for torch==9.2",
    ),
    ("# shop\ncart/cart.go:12:3: undefined: parsePrice\n", "how do I fix undefined: parsePrice?"),
    (
        "a/b.go:7:2: Error return value of `f.Close` is not checked (errcheck)\n\tf.Close()\n\t^",
        "c.go:90:14: Error return value of `os.Remove` is not checked (errcheck)",
    ),
    (
        "a/b.go:7:2: G304: Potential file inclusion via variable (gosec)\n",
        "G304: Potential file inclusion via variable (gosec)",
    ),
    (
        "a/b.go:7:2: missing cases in switch of type cart.State: cart.Paid (exhaustive)\n",
        "missing cases in switch of type cart.State: cart.Paid (exhaustive)",
    ),
    (
        "a/b.go:7:2: string `paid` has 3 occurrences, make it a constant (goconst)\n",
        "string `open` has 5 occurrences, make it a constant (goconst)",
    ),
    (
        "a/b.go:7:2: G104: Errors unhandled (gosec)\n",
        "why do I get c.go:9:1: G104: Errors unhandled (gosec) when I lint?",
    ),
    (
        "panic: assignment to entry in nil map\n\ngoroutine 7 [running]:",
        "panic: assignment to entry in nil map goroutine 12 [running]: main.main()",
    ),
    (
        "src/a.ts(3,9): error TS2307: Cannot find module 'zod' or its corresponding type declarations.\n",
        "lib/b.ts:40:1 - error TS2307: Cannot find module 'zod' or its corresponding type declarations.",
    ),
    (
        "Error: listen EADDRINUSE: address already in use :::3000\n    at Server.listen (node:net:18:7)",
        "Error: listen EADDRINUSE: address already in use 127.0.0.1:4000",
    ),
    (
        "TypeError: Cannot read properties of undefined (reading 'map')\n    at List (/a/list.js:4:2)",
        "TypeError: Cannot read properties of undefined (reading 'map') at Row (/b/row.js:90:12)",
    ),
    ("npm ERR! code ERESOLVE\nnpm ERR! peer react@17", "npm error code ERESOLVE"),
    (
        "/a/x.js\n  4:7  error  'a' is assigned a value but never used  no-unused-vars\n",
        "/b/y.js\n  19:1  error  'b' is defined but never used  no-unused-vars\n",
    ),
    ("E501 Line too long (120 > 110)\n --> a.py:1:111\n", "b/c.py:40:111: E501 Line too long (131 > 110)"),
    (
        "error[E0432]: unresolved import `serde_json`\n --> src/main.rs:1:5\n",
        "error[E0432]: unresolved import `serde_json` --> crates/x/src/lib.rs:30:9",
    ),
    (
        "thread 'main' panicked at src/a.rs:2:5:\nledger is unbalanced\n",
        "thread 'worker' panicked at src/b.rs:80:1: ledger is unbalanced",
    ),
    (
        "A.java:3: error: cannot find symbol\n  Gson g;\n  ^\n  symbol:   class Gson\n",
        "[ERROR] /x/B.java:[9,1] cannot find symbol\n  symbol:   class Gson\n",
    ),
    (
        'Exception in thread "main" java.lang.ClassNotFoundException: org.h2.Driver\n\tat A.b(A.java:3)',
        "Caused by: java.lang.ClassNotFoundException: org.h2.Driver",
    ),
    ("/usr/bin/ld: a.c:(.text+0x1a): undefined reference to `sqrt'\n", "undefined reference to `sqrt'"),
    (
        "a.c:1:10: fatal error: zlib.h: No such file or directory\ncompilation terminated.",
        "src/z/b.c:12:10: fatal error: zlib.h: No such file or directory",
    ),
    (
        "/a/b.rb:1:in 'require': cannot load such file -- nokogiri (LoadError)\n",
        "cannot load such file -- nokogiri (LoadError)",
    ),
    ("bash: line 1: pnpm: command not found\n", "zsh: command not found: pnpm"),
    (
        "fatal: The current branch fix-12 has no upstream branch.\n",
        "fatal: The current branch fix-907 has no upstream branch.",
    ),
    (
        "docker: Error response from daemon: network 3f9a1c2b77d0 not found for endpoint web.\n",
        "Error response from daemon: network 91be04aa5c13 not found for endpoint web",
    ),
    (
        "TimeoutError: job 0b9e6c1e-3a52-4c0e-9d57-6f1f0e6d2a11 held the ledger lock for 30.2s\n",
        "TimeoutError: job f81d4fae-7dec-11d0-a765-00a0c91e6bf6 held the ledger lock for 950ms",
    ),
    ("\x1b[31merror\x1b[0m: linker `cc` not found\n", "error: linker `cc` not found"),
]


@pytest.mark.parametrize(("seen", "again"), RECURRENCES)
def test_an_error_is_recognised_when_it_comes_again(seen, again):
    assert set(signatures(f"Exit code 1\n{seen}")) & set(signatures(again))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TRACEBACK, "ModuleNotFoundError: No module named 'redis'"),
        ("a.go:1:2: undefined: parsePrice", "a.go:1:2: undefined: formatPrice"),
        ("a.go:1:2: undefined: parsePrice (typecheck)", "a.go:1:2: missing return in total (typecheck)"),
        ("error: expected ';' before the declaration", "error: expected ')' before the declaration"),
        (WRAPPED.format("int"), WRAPPED.format("string")),
        ("KeyError: 'user'", "KeyError: 'order'"),
        ("Error: Cannot find module './cart'", "Error: Cannot find module './orders'"),
        ("bash: pnpm: command not found", "bash: cargo: command not found"),
        ("cat: a.yaml: No such file or directory", "cat: b.yaml: No such file or directory"),
        ("a.go:1:2: G304: File inclusion (gosec)", "a.go:1:2: G204: Subprocess launched (gosec)"),
    ],
)
def test_different_errors_do_not_match(one, other):
    stored = list(filter(is_exact, signatures(f"Exit code 1\n{one}\n")))
    assert stored
    assert not set(stored) & set(signatures(other))


def test_paths_and_line_numbers_leave_no_trace():
    line = "{}:{}:5: error: ledger {} is out of balance"
    assert signatures(line.format("a/b.c", 3, "0x7f3a")) == signatures(line.format("/x/y.c", 412, "0x11"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "task failed",
        "Exit code 1",
        "[lint] ERROR task failed",
        "Error: Process completed with exit code 1.",
        "error: command failed with exit status 2",
        "make: *** [test] Error 1",
        "npm ERR! code ELIFECYCLE",
        'error: script "build" exited with code 1',
        "AssertionError: assert 1 == 2",
        "No such file or directory",
        "Error: something went wrong",
        "FAIL\tshop/cart\t0.2s",
        "--- FAIL: TestCheckout (0.02s)",
        "how do we handle errors in the payment flow?",
        "why can't we use Redis for sessions",
        "which JWT library?",
        "the build failed yesterday",
    ],
)
def test_what_is_not_a_specific_error_has_no_signature(text):
    assert signatures(text) == []


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a/", " ", "error: ", "a.go:1:2: ", "'", "x: not found ", "(", "1:", "\n"]
)
def test_long_repetitive_text_is_quick(unit):
    started = time.process_time()
    signatures("Error: " + unit * (60_000 // len(unit)))
    assert time.process_time() - started < 1.5
