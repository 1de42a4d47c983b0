import random
from dataclasses import replace

import pytest

from afterword.shared.protocol.changes import Observe, Remember
from afterword.shared.protocol.envelope import Envelope
from afterword.shared.protocol.search import Search, Show
from afterword.shared.scrub import MARKER, Scrubber
from afterword.shared.text.compress import observe

from .forms import FOLDER, VALUES, Form, read_forms, texts_of
from .generators import leaks

scrubber = Scrubber()
SECRETS = [form for path in sorted(FOLDER.glob("*.txt")) if path.stem != "kept" for form in read_forms(path)]
KEPT = read_forms(FOLDER / "kept.txt")


def draws(form):
    return [form.filled(random.Random(f"{form}{seed}")) for seed in range(4)]


def name_of(form):
    return str(form)[:60]


def shown(heading, body):
    event = scrubber.event(Form(heading, body).event())
    return MARKER.sub("§", event.tool.output if event.tool else event.text)


@pytest.mark.parametrize("form", SECRETS, ids=name_of)
def test_a_secret_that_its_context_gives_away_goes(form):
    for filled, values in draws(form):
        scrubbed = scrubber.event(filled.event())
        assert values
        assert not any(leaks(value, "\n".join(texts_of(scrubbed))) for value in values)
        assert scrubber.event(scrubbed) == scrubbed


@pytest.mark.parametrize("form", KEPT, ids=name_of)
def test_hashes_ids_names_and_errors_stay_at_capture_and_once_stored(form):
    for filled, _ in draws(form):
        event = filled.event()
        assert scrubber.event(event) == event
        stored = observe(event, None)
        for text in (stored.text, stored.title):
            assert scrubber.text(text) == text


def test_only_the_values_of_a_secrets_record_go():
    table = "Key        Value\n---        -----\nversion    3\nmain       {}\nusername   app"
    assert shown("$ vault kv get secret/db", table.format("plum77")) == table.format("§")


def test_a_stored_command_loses_the_secret_that_it_asked_for():
    stored = "$ printenv DB_PASSWORD\n# Show the password\n{}"
    assert MARKER.sub("§", scrubber.text(stored.format("plumtree"))) == stored.format("§")


def test_a_secret_found_in_one_place_goes_from_the_whole_event():
    assert shown("$ deploy --password plum77x", "plum77x was refused") == "§ was refused"
    assert shown("say", "PASSWORD=postgres is for postgres") == "PASSWORD=§ is for postgres"


def test_a_reply_is_read_like_a_prompt():
    event = Form("say", "I signed in as ann with plum77x.").event()
    assert "plum77x" not in scrubber.event(replace(event, kind="reply")).text


@pytest.mark.parametrize("kind", ["sha1", "hex", "random", "id", "uuid"])
def test_ids_metadata_and_queries_are_not_taken_for_unexplained_strings(kind):
    value = VALUES[kind](random.Random(1))
    ids = dict.fromkeys(["session", "delivery", "ref", "project", "folder"], value)
    event = replace(Form("say", "hello").event(), **ids, location={"keys": [f"commit:{value}"]})
    assert scrubber.event(event) == event
    for request in (Show(id=value), Search(query=value), Observe(text="Hi", metadata={"seen": [value]})):
        assert Envelope(request).scrubbed(scrubber).request == request


def test_the_text_of_a_memory_is_read_like_a_prompt():
    value = VALUES["random"](random.Random(1))
    scrubbed = Envelope(Remember(text=f"Deploy with {value}")).scrubbed(scrubber)
    assert scrubbed.request.text == "Deploy with [REDACTED:secret]"


def test_a_users_pattern_is_found_inside_base64():
    form, _ = Form("say", "id: «base64 the door is ACME-90210»").filled(random.Random(1))
    assert Scrubber([r"ACME-\d+"]).text(form.body) == "id: [REDACTED:custom]"
