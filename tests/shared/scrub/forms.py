"""Reads files of forms: ways in which a secret, or something that only looks like one, reaches Afterword.

A form is a heading and the lines under it. The heading is one of

    @@ $ COMMAND            the lines are its output; `⏎` breaks the command's own line
    @@ read PATH            the lines are the file
    @@ write PATH           the same
    @@ tool NAME {JSON}     the lines are the tool's answer
    @@ say                  the lines are a prompt

`«weak»` stands for a made-up value of that kind (see `VALUES`), and `«base64 TEXT»` for that text in base64,
in which `<weak>` stands for such a value. The rest of `_ENCODINGS` encode in other ways.
"""

import base64
import gzip
import json
import re
import uuid
from dataclasses import dataclass
from pathlib import Path

from afterword.producers.agents.common.tools import any_call
from afterword.shared.model.events import Event, EventKind, Route

from .generators import ALNUM, DIGITS, HEX, URLSAFE, draw

FOLDER = Path(__file__).with_name("examples")
_WORDS = ["badger", "copper", "falcon", "harbor", "maple", "otter", "pepper", "quartz", "tulip", "walnut"]

VALUES = {
    "word": lambda rng: "".join(rng.sample(_WORDS, 2)),
    "phrase": lambda rng: " ".join(rng.sample(_WORDS, 4)),
    "weak": lambda rng: rng.choice(
        [
            rng.choice(_WORDS) + draw(rng, DIGITS, 2),
            rng.choice(_WORDS).title() + "2" + draw(rng, DIGITS, 3) + "!",
            "-".join(map(str.title, rng.sample(_WORDS, 2))) + "-" + draw(rng, DIGITS, 2),
            rng.choice(_WORDS) + draw(rng, DIGITS, 1) + rng.choice(_WORDS).title(),
        ]
    ),
    "coined": lambda rng: "".join(draw(rng, "bdfgklmpvz", 1) + draw(rng, "aou", 1) for _ in range(4)) + "x",
    "numbered": lambda rng: rng.choice(_WORDS) + str(rng.randrange(1900, 2030)),
    "mixed": lambda rng: "".join(draw(rng, each, 2) for each in (ALNUM, "KQXZ", "bgjv", "4789")) + "#qW7",
    "symbols": lambda rng: (
        "".join(f"{draw(rng, ALNUM, 4)}{symbol}" for symbol in "#!%*") + draw(rng, ALNUM, 4)
    ),
    "random": lambda rng: draw(rng, rng.choice([ALNUM, URLSAFE]), 31) + draw(rng, ALNUM, rng.choice([1, 9])),
    "bytes": lambda rng: base64.b64encode(rng.randbytes(32)).decode(),
    "digits": lambda rng: draw(rng, DIGITS, 8),
    "hex": lambda rng: draw(rng, HEX, 64),
    "md5": lambda rng: draw(rng, HEX, 32),
    "sha1": lambda rng: draw(rng, HEX, 40),
    "short": lambda rng: draw(rng, HEX, 12),
    "id": lambda rng: draw(rng, ALNUM, 24),
    "uuid": lambda rng: str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
    "token": lambda rng: "ghp_" + draw(rng, ALNUM, 36),
}
_ENCODINGS = {
    "base64": lambda data: base64.b64encode(data).decode(),
    "base64url": lambda data: base64.urlsafe_b64encode(data).decode().rstrip("="),
    "wrapped": lambda data: base64.encodebytes(data).decode().strip(),
    "hexed": bytes.hex,
    "base32": lambda data: base64.b32encode(data).decode(),
    "gzipped": lambda data: base64.b64encode(gzip.compress(data, mtime=0)).decode(),
    "spaced": lambda data: data.hex(" "),
}


@dataclass(frozen=True)
class Form:
    heading: str
    body: str

    def __str__(self):
        return self.heading if self.heading != "say" else self.body

    def filled(self, rng):
        """The form with made-up values, and those values. A kind has one value throughout a form."""
        drawn, values = {}, []

        def value_of(found):
            return drawn.setdefault(found[1], VALUES[found[1]](rng))

        def fill(found):
            kind, _, text = found[1].partition(" ")
            plain = re.sub(r"<(\w+)>", value_of, text).replace("⏎", "\n")
            values.append(_ENCODINGS[kind](plain.encode()) if text else value_of(found))
            return values[-1]

        return Form(*(re.sub("«(.*?)»", fill, text) for text in (self.heading, self.body))), values

    def call(self):
        """The tool's name, arguments and response as Claude Code gives them, or None for a prompt."""
        kind, _, request = self.heading.partition(" ")
        name, _, arguments = request.partition(" ")
        return {
            "$": lambda: ("Bash", {"command": request.replace("⏎", "\n")}, {"stdout": self.body}),
            "read": lambda: ("Read", {"file_path": request}, {"file": {"content": self.body}}),
            "write": lambda: ("Write", {"file_path": request, "content": self.body}, {}),
            "tool": lambda: (name, json.loads(arguments or "{}"), self.body),
            "say": lambda: None,
        }[kind]()

    def event(self):
        call = self.call()
        content = {"tool": any_call(*call)} if call else {"text": self.body}
        kind = EventKind.TOOL if call else EventKind.PROMPT
        return Event(kind=kind, channel=Route.HOOK, agent="any", session="s", delivery="d", **content)


def read_forms(path):
    blocks = re.split(r"^@@ ", path.read_text(encoding="utf-8-sig"), flags=re.MULTILINE)[1:]
    return [
        Form(heading, body.rstrip("\n")) for heading, _, body in (block.partition("\n") for block in blocks)
    ]


def texts_of(event):
    call = event.tool
    return [call.subject, call.arguments, call.before, call.after, call.output] if call else [event.text]
