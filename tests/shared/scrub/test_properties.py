import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.shared import scrub as package
from afterword.shared.model.events import Event, EventKind, ObservationType, Route, ToolCall
from afterword.shared.scrub import Scrubber

from .generators import FORMATS, leaks
from .hostile import HOSTILE, hostile_events, hostile_text

scrubber = Scrubber()
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

WORDS = (
    "password TOKEN api_key secret --token key value name Bearer Authorization Cookie is plum7 abc "
    '= : := ; , & @ :// " \' ` \\ \\n \\" %3D %0A ( ) [ ] { } | $ ${ < > >> << EOF + - # '
    ".env cat echo curl -u mysql -p <private> </private> [REDACTED:token] [REDACTED: sk- ghp_ "
    "pass admin / log in as kind: Secret data: printenv op read get set base64 Passwort 密码 NAME ---- │ "
    "swordfishpie q8Zk3Xw9Lm2Vb7Rt5Yp1Nc6D cGFzc3dvcmQ9cGx1bTc= VALUES"
)
FRAGMENTS = [*WORDS.split(), *"  \n\t\0\x1b\ud800éİ→", "\r\n", "\x1b[0m", "Zq8" * 9]
soup = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


def command_event(subject, output=""):
    call = ToolCall(name="tool", type=ObservationType.COMMAND, subject=subject, output=output)
    return Event(kind=EventKind.TOOL, channel=Route.HOOK, agent="any", session="s", delivery="d", tool=call)


@seeded
@given(soup | st.text(st.characters()))
def test_text_is_idempotent_and_encodes(text):
    scrubbed = scrubber.text(text)
    assert scrubber.text(scrubbed.encode().decode()) == scrubbed


@seeded
@given(soup, soup)
def test_event_is_idempotent(subject, output):
    scrubbed = scrubber.event(command_event(subject, output))
    assert scrubber.event(scrubbed) == scrubbed


@seeded
@given(soup, st.sampled_from(sorted(FORMATS)), st.randoms(use_true_random=True), soup)
def test_a_token_is_found_whatever_lines_surround_it(before, name, rng, after):
    sample = FORMATS[name](rng)
    assert not leaks(sample.secret, scrubber.text(f"{before}.\n{sample.text}\n{after}"))


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_is_scrubbed_to_its_end(name):
    token = "ghp_" + "Zq8" * 12
    assert token not in scrubber.event(command_event(f"{hostile_text(name, 30_000)}\n{token}")).tool.subject


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_settles_as_an_answer_and_as_a_prompt(name):
    for event in map(scrubber.event, hostile_events(name, 2_000)):
        assert scrubber.event(event) == event


@seeded
@given(soup)
def test_a_message_is_idempotent(text):
    scrubbed = scrubber.message(text)
    assert scrubber.message(scrubbed) == scrubbed


def test_only_the_standard_library_is_needed():
    root = Path(package.__file__).parents[2]
    program = (
        f"import sys; sys.path.insert(0, {str(root)!r}); from shared.scrub import Scrubber; "
        "print(Scrubber().text('TOKEN=' + 'abc'))"
    )
    result = subprocess.run([sys.executable, "-I", "-S", "-c", program], capture_output=True, text=True)
    assert result.stdout == "TOKEN=[REDACTED:token]\n", result.stderr


def test_the_first_message_of_a_process_is_scrubbed_like_any_other():
    program = (
        "from afterword.shared.scrub import Scrubber; print(Scrubber().message('the gate code is 4821'))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "the gate code is [REDACTED:password]\n", result.stderr
