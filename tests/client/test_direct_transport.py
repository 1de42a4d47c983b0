"""The short way to a running stack gives what the usual way gives, and leaves all trouble to that."""

import json

import pytest

from afterword.client import NotFound
from afterword.client.connection import connect, connect_directly
from afterword.client.transport import direct
from afterword.shared.model.location import named
from afterword.shared.protocol.search import ListRecords, Search, Show

TEXT = "Выдры отправляются по вторникам\r\n$5\r\n*2 🦦 " + "and on Fridays " * 1_000


@pytest.fixture
def usual_transports(monkeypatch):
    """The usual transports that are opened from now on."""
    opened, open_transport = [], direct.transports.open_transport
    monkeypatch.setattr(direct.transports, "open_transport", lambda *_: opened.append(1) or open_transport())
    return opened


@pytest.fixture
def stack(own_stack, monkeypatch):
    monkeypatch.setattr(direct, "PATIENCE_SECONDS", 20)  # tests share a busy machine
    (stack := own_stack()).cli("remember", TEXT, "--project", "shop")
    return stack.up()


def listed():
    with connect_directly(named("shop")) as connection:
        return connection.send(ListRecords(kind="memory", state="current"))


def test_replies_and_errors_are_those_of_the_usual_way(stack, request):
    with connect(named("shop")) as usual:
        [record] = usual.send(ListRecords(kind="memory", state="current"))
    opened = request.getfixturevalue("usual_transports")
    assert listed() == [record] and record.text.startswith("Выдры")
    with connect_directly(named("shop")) as connection:
        assert [hit.id for hit in connection.send(Search(query="выдра\r\nFLUSHALL\r\n"))] == [record.id]
        with pytest.raises(NotFound):
            connection.send(Show(id="0000000000aa"))
    assert opened == []


@pytest.mark.full
@pytest.mark.parametrize("trouble", ["stopped", "killed", "older"])
def test_a_stack_that_must_be_started_is(stack, trouble):
    before = set(stack.processes("query"))
    if trouble == "stopped":
        stack.down()
    elif trouble == "killed":
        for process in stack.processes():
            process.kill()
    else:
        launch = json.loads(stack.home.launch_record.read_text())
        launch["release"]["changed_at"] -= 1
        stack.home.launch_record.write_text(json.dumps(launch))
    assert len(listed()) == 1 and before.isdisjoint(stack.processes("query"))


@pytest.mark.full
def test_a_question_that_gets_no_reply_is_asked_again_and_the_stage_is_named(stack):
    [worker] = stack.processes("query")
    worker.suspend()
    try:
        result = stack.cli("search", "otters", env={"AFTERWORD_REQUEST_TIMEOUT": "1"}, check=False)
    finally:
        worker.resume()
    assert result.returncode == 1 and "The query worker did not answer within 1 s" in result.stderr
