import base64
import gzip
import random
import textwrap

import pytest

from afterword.shared.scrub import MARKER, Scrubber
from afterword.shared.scrub.by_shape.encoded import decoded_text

from .forms import VALUES, Form


def rows(data, show):
    return "\n".join(show(offset, data[offset : offset + 16]) for offset in range(0, len(data), 16))


def swapped(row):
    return " ".join(row[at : at + 2].ljust(2, b"\0")[::-1].hex() for at in range(0, len(row), 2))


DUMPS = {
    "od -tx1": lambda at, row: f"{at:07o} {row.hex(' ')}",
    "od -c": lambda at, row: f"{at:07o}" + "".join(f"   {chr(byte)}" for byte in row),
    "hexdump": lambda at, row: f"{at:07x} {swapped(row)}",
    "hexdump -C": lambda at, row: f"{at:08x}  {row[:8].hex(' '):23}  {row[8:].hex(' '):23}  |{row.decode()}|",
    "xxd": lambda at, row: f"{at:08x}: {row.hex(' ', -2):39}  {row.decode()}",
    "xxd -i": lambda at, row: "  " + " ".join(f"0x{byte:02x}," for byte in row),
}


def shown(output):
    return Scrubber().event(Form("$ ./show /tmp/t", output).event()).tool.output


@pytest.mark.parametrize("layout", DUMPS)
def test_a_dump_goes_whole_if_it_holds_a_secret_and_stays_if_not(layout):
    token = VALUES["token"](random.Random(1)).encode()
    assert MARKER.sub("", shown(rows(token, DUMPS[layout]))).strip("0: ") == ""
    harmless = rows(b"one line of a plain file, and some more", DUMPS[layout])
    assert shown(harmless) == harmless


def test_a_dump_of_a_password_goes_also_if_it_has_only_decimal_digits():
    password = "".join(random.Random(1).sample("abcdefghiABCDEFGHI0123456789", 14))
    assert MARKER.sub("", shown(password.encode().hex(" "))) == ""


def test_compressed_text_is_unpacked_only_to_a_multiple_of_its_size():
    packed = base64.b64encode(gzip.compress(b"a" * 5_000_000)).decode()
    assert 0 < len(decoded_text(packed)) < 20 * len(packed)


def test_wrapped_compressed_settings_go_whole():
    settings = f"host = db\nport = 5432\nname = shop\npassword = {VALUES['weak'](random.Random(1))}\n"
    packed = textwrap.fill(base64.b64encode(gzip.compress(settings.encode())).decode(), 64)
    assert shown(packed) == "[REDACTED:password]"
