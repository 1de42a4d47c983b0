import base64
import json
import random
import textwrap

import pytest

from afterword.shared.scrub import MARKER, Scrubber

from .generators import ALNUM, FORMATS, SURROUNDINGS, draw, leaks, pem_lines

scrub = Scrubber().text
KEY = "[REDACTED:private-key]"


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_redacted_in_every_surrounding(name):
    rng = random.Random(name)
    for surround in SURROUNDINGS.values():
        for sample in (FORMATS[name](rng) for _ in range(5)):
            scrubbed = scrub(surround(sample.text))
            assert MARKER.search(scrubbed), scrubbed
            assert not leaks(sample.secret, scrubbed), scrubbed
            assert scrub(scrubbed) == scrubbed


@pytest.mark.parametrize("place", SURROUNDINGS)
def test_only_the_token_is_replaced(place):
    token = FORMATS["github-pat"](random.Random(place)).secret
    text = SURROUNDINGS[place](token)
    expected = text.replace(token, "[REDACTED:github-token]")
    assert scrub(text) == expected.replace("\x1b[1;32m", "").replace("\x1b[0m", "")


def test_a_known_format_names_the_marker_rather_than_the_variable():
    token = FORMATS["npm-access-token"](random.Random(1)).secret
    assert scrub(f"export PASSWORD={token}") == "export PASSWORD=[REDACTED:npm-token]"


@pytest.mark.parametrize("name", ["github-pat", "anthropic-api-key", "stripe-access-token", "openai-api-key"])
def test_a_token_cut_short_is_redacted(name):
    token = FORMATS[name](random.Random(2)).secret[:30]
    assert MARKER.fullmatch(scrub(token))


def test_terminal_codes_inside_a_token_do_not_hide_it():
    token = "ghp_\x1b[0m" + draw(random.Random(3), ALNUM, 36)
    assert scrub(token) == "[REDACTED:github-token]"


@pytest.fixture
def pem():
    return pem_lines(random.Random(4), size=610)


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", "\\\\n", " ", "", '\\n" +\n  "'])
def test_a_whole_key_becomes_one_marker(pem, joint):
    assert scrub(f"before {joint.join(pem)} after") == f"before {KEY} after"


def test_a_key_without_its_end_line(pem):
    text = "\n".join(["before", *pem[:4], pem[4][:9], "The rest was cut off."])
    assert scrub(text) == f"before\n{KEY}\nThe rest was cut off."


def test_a_key_without_its_begin_line(pem):
    text = "\n".join(["It ends like this:", pem[2][-9:], *pem[3:], "after"])
    assert scrub(text) == f"It ends like this:\n{KEY}\nafter"


def test_a_numbered_key_cut_short(pem):
    text = "".join(f"{number:6}→{line}\n" for number, line in enumerate(pem[:-1], 1))
    assert scrub(text) == f"     1→{KEY}\n"


def test_an_encrypted_key_with_armour_headers(pem):
    text = "\n".join(
        [pem[0], "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0123456789ABCDEF", "", *pem[1:]]
    )
    assert scrub(text) == KEY


def test_a_key_in_json_leaves_valid_json(pem):
    scrubbed = json.loads(scrub(json.dumps({"private_key": "\n".join(pem) + "\n", "project": "shop"})))
    assert scrubbed == {"private_key": KEY, "project": "shop"}


def test_a_key_encoded_again_as_in_a_kubeconfig(pem):
    encoded = base64.b64encode("\n".join(pem).encode()).decode()
    assert scrub(f"blob: {encoded}\nname: shop") == f"blob: {KEY}\nname: shop"


def test_a_key_body_with_neither_line():
    der = bytes.fromhex("308204a40201000282010100") + random.Random(5).randbytes(300)
    assert scrub("\n".join(textwrap.wrap(base64.b64encode(der).decode(), 64))) == KEY


@pytest.mark.parametrize("label", ["CERTIFICATE", "PUBLIC KEY"])
def test_public_blocks_stay(label):
    text = "\n".join(pem_lines(random.Random(6), label))
    assert scrub(text) == text


def test_code_that_only_names_the_armour_stays(pem):
    text = f'if text.startswith("{pem[0]}") and text.endswith("{pem[-1]}"):\n    return parse_the_key(text)'
    assert scrub(text) == text
