from datetime import UTC, datetime

import pytest

from afterword.shared.model.events import ObservationType, ToolCall
from afterword.shared.model.records import Kind, Record
from afterword.shared.text.compress import observe_call
from afterword.shared.text.entities import entities_of
from afterword.shared.text.shell import pipelines_of, steps_of


def test_operators_in_quotes_comments_and_here_documents_divide_nothing():
    line = "grep 'a|b; c' x.py 2>&1 | head -3 && cat <<EOF > y\nrm z; ls\nEOF\nmake # then; test"
    assert [(each.commands, each.redirects, each.operator) for each in pipelines_of(line)] == [
        ([["grep", "'a|b; c'", "x.py"], ["head", "-3"]], ("2>&1",), "&&"),
        ([["cat"]], ("<<EOF", "> y"), "\n"),
        ([["make"]], (), "\n"),
    ]


def test_a_step_is_masked_unless_its_exit_status_is_that_of_the_line():
    steps = steps_of("bash -lc 'make gen; CI=1 uv run pytest -q && ruff check | tail'")
    assert [(step.stable, step.masked) for step in steps] == [
        ("make gen", True),
        ("uv run pytest", False),
        ("ruff check", True),
    ]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd src && rg 'a; b > c' 2>/dev/null | head", "search"),
        ("sed -n 1,20p app.py | grep import", "file_read"),
        ("cat server.log", "command"),
        ("cat a.py > b.py", "command"),
        ("grep -l todo *.py | xargs rm", "command"),
        ("grep todo a.py; make", "command"),
        ("grep todo $(./generate)", "command"),
        ("grep todo a.py &", "command"),
        ("find . -name '*.pyc' -delete", "command"),
        ("| grep todo", "command"),
        ("", "command"),
    ],
)
def test_only_one_plain_pipeline_counts_as_a_search_or_a_read(command, expected):
    call = ToolCall(name="Bash", type=ObservationType.COMMAND, subject=command)
    assert observe_call(call, None).type == expected


def test_the_commands_of_every_line_are_entities_and_words_in_quotes_are_not():
    command = 'cd app && sudo docker compose up\ngit commit -m "Fix it; retry later"\nCI=1 npm run build'
    record = Record(
        id="1",
        kind=Kind.OBSERVATION,
        type=ObservationType.COMMAND,
        title="",
        text=f"$ {command}",
        project="shop",
        time=datetime.now(UTC),
        command=command,
    )
    assert entities_of(record) == {"command:docker compose", "command:git commit", "command:npm run build"}


@pytest.mark.parametrize(
    "start",
    [
        "timeout -k 5 30",
        "timeout --signal KILL 2m",
        "env -i",
        "env -u CI TZ=UTC",
        "nice -n 10 nohup",
        "sudo -u ci",
        "uv run --with freezegun",
        "conda run -n lab python3 -m",
        "mise exec python@3.12 --",
        "xargs -n 1",
    ],
)
def test_a_wrapper_and_its_options_are_not_the_program(start):
    (step,) = steps_of(f"{start} pytest -q")
    assert step.core == ("pytest", "-q")
