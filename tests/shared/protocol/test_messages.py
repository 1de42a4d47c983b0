"""What holds of every request, whoever adds one."""

import dataclasses
import json
from datetime import datetime
from typing import Annotated, Any, get_args, get_origin

import pytest

from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.location import Location
from afterword.shared.protocol.changes import Observe, Pin, Remember
from afterword.shared.protocol.envelope import Caller, Envelope, request_types
from afterword.shared.protocol.fields import AS_GIVEN
from afterword.shared.protocol.messages import validated
from afterword.shared.protocol.search import Filters, Search
from afterword.shared.scrub import Scrubber


def bare_texts(kind, path):
    """Yields the fields that can hold text, and whose type says nothing of how it is scrubbed."""
    if kind in (str, Any):
        yield path
    elif dataclasses.is_dataclass(kind):
        for field in dataclasses.fields(kind):
            yield from bare_texts(field.type, f"{path}.{field.name}")
    elif get_origin(kind) is not Annotated:
        for argument in get_args(kind):
            yield from bare_texts(argument, path)


def test_every_field_that_holds_text_has_a_type_that_scrubs_it_or_limits_it():
    kinds = [Caller, *request_types().values()]
    assert [path for kind in kinds for path in bare_texts(kind, kind.__name__)] == []


def through_json(envelope, scrubber=None):
    return Envelope.from_wire(json.loads(json.dumps(envelope.to_wire())), scrubber)


def test_a_request_arrives_as_it_was_sent():
    place = Location(name="café", keys=("path:/srv/caf\udce9",), root="/srv/caf\udce9")
    sent = Envelope(Remember(text="Half an emoji: \ud83d", metadata={"a": [1, None]}), Caller(location=place))
    assert through_json(sent) == sent


def test_a_users_pattern_scrubs_text_and_leaves_times_and_ids_whole():
    asked = datetime.fromisoformat("2026-03-01T10:00:00.123456+01:00")
    search = Search(query="ticket 654321", as_of=asked, filters=Filters(session="run-654321"))
    arrived = through_json(Envelope(search), Scrubber([r"\b\d{6}\b"])).request
    assert arrived == dataclasses.replace(search, query="ticket [REDACTED:custom]")


def test_input_is_tidied_and_checked_before_it_is_sent():
    assert validated(Pin, Pin(id=" ABC "), AS_GIVEN) == Pin(id="abc")
    with pytest.raises(InvalidInput, match=r"^`outcome` is one of: success, failure, interrupted\.$"):
        validated(Observe, Observe(text="It ran", outcome="fine"), AS_GIVEN)


def test_a_text_that_scrubbing_has_emptied_or_lengthened_still_arrives():
    sent = Envelope(Observe(text="x" * 63_990 + " ACME-1"))
    assert len(through_json(sent.scrubbed(Scrubber([r"ACME-\d"]))).request.text) > 64_000


def test_a_request_of_an_earlier_release_is_refused_with_the_remedy():
    with pytest.raises(InvalidInput, match="afterword up"):
        Envelope.from_wire({"op": "remember", "text": "Use pnpm"})
