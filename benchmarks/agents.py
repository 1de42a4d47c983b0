"""Invented Claude Code sessions at work. Each event holds a word of its own, by which it is found again."""

import json
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tests.support.claude_session import ClaudeSession

WORD = re.compile(r"zq[b-z]{7}\b")
CALLS_IN_A_TURN = (2, 16)
TURNS_IN_A_SESSION = (3, 20)
SHARE_WITH_SECRET = 0.1
SHARE_WITH_REMARK = 0.5  # of calls, which the agent announces in words that no hook sees

_CONSONANTS = "bcdfghjkmnpqrtvwxz"  # none that the stemmer would strip
_NOUNS = [
    "account",
    "address",
    "archive",
    "balance",
    "basket",
    "batch",
    "branch",
    "bucket",
    "buffer",
    "cache",
    "carrier",
    "catalog",
    "channel",
    "column",
    "config",
    "coupon",
    "currency",
    "cursor",
    "customer",
    "delivery",
    "digest",
    "discount",
    "driver",
    "export",
    "filter",
    "gateway",
    "handler",
    "header",
    "import",
    "index",
    "invoice",
    "ledger",
    "limit",
    "locale",
    "manifest",
    "message",
    "metric",
    "order",
    "packet",
    "parcel",
    "parser",
    "payment",
    "policy",
    "price",
    "product",
    "queue",
    "quota",
    "receipt",
    "refund",
    "region",
    "report",
    "request",
    "router",
    "schema",
    "shelf",
    "shipment",
    "signal",
    "socket",
    "stock",
    "stream",
    "supplier",
    "table",
    "tariff",
    "template",
    "ticket",
    "timer",
    "upload",
    "vendor",
    "voucher",
    "wallet",
    "worker",
]
_VERBS = [
    "builds",
    "checks",
    "closes",
    "copies",
    "counts",
    "drops",
    "fills",
    "finds",
    "holds",
    "joins",
    "loads",
    "locks",
    "maps",
    "merges",
    "moves",
    "opens",
    "packs",
    "parses",
    "reads",
    "renders",
    "retries",
    "rounds",
    "saves",
    "sends",
    "signs",
    "skips",
    "sorts",
    "splits",
    "trims",
    "updates",
]
_numbers = count()


@dataclass(frozen=True)
class Step:
    word: str | None  # None if it only marks a point in the session
    payload: dict | None  # None if no hook sees it


def new_word() -> str:
    number = next(_numbers) * 48_271 % len(_CONSONANTS) ** 7  # so that neighbours share no prefix
    return "zq" + "".join(_CONSONANTS[number // len(_CONSONANTS) ** n % len(_CONSONANTS)] for n in range(7))


def sentence(rng: random.Random) -> str:
    return "The {} {} {} the {} {}".format(*rng.sample(_NOUNS, 2), rng.choice(_VERBS), *rng.sample(_NOUNS, 2))


class Agent:
    """One session after another. Without a folder for `transcripts`, only its hooks tell of them."""

    def __init__(
        self, rng: random.Random, folder: Path, transcripts: Path | None, secrets: Sequence[str] = ()
    ) -> None:
        self.transcripts = transcripts
        self._rng, self._folder, self._secrets = rng, folder, secrets
        self._session = ClaudeSession(folder, transcripts)

    def steps(self, going_on: Callable[[], bool]) -> Iterator[Step]:
        """Ends with the turn. As in Claude Code, a row reaches the transcript after its hook has run."""
        while going_on():
            self._session = ClaudeSession(self._folder, self.transcripts)
            yield Step(None, self._session.hook("SessionStart", source="startup"))
            for _ in range(self._rng.randint(*TURNS_IN_A_SESSION)):
                for act in self._turn():
                    self._session.follow_the_clock()
                    word = new_word()
                    yield Step(word, act(word))
                    self._write_rows()
                if not going_on():
                    break
            yield Step(None, self._session.hook("SessionEnd", reason="other"))

    def prose(self, word: str) -> str:
        return f"{sentence(self._rng)} {word}.{self._secret()}"

    def _turn(self) -> list[Callable[[str], dict | None]]:
        session, rng = self._session, self._rng
        acts = [lambda word: session.prompt(self.prose(word))]
        for call in rng.choices(
            (self._read, self._run, self._edit), (5, 4, 1), k=rng.randint(*CALLS_IN_A_TURN)
        ):
            if self.transcripts and rng.random() < SHARE_WITH_REMARK:
                acts.append(lambda word: session.remark(self.prose(word)))
            acts.append(call)
        return [*acts, lambda word: session.reply(self.prose(word))]

    def _read(self, word: str) -> dict:
        path = f"{self._folder}/{self._file()}"
        file = {"filePath": path, "content": f"# {word}\n{self._code(20)}{self._secret()}"}
        return self._session.tool("Read", {"file_path": path}, {"type": "text", "file": file})

    def _run(self, word: str) -> dict:
        command, output = f"make {word}", sentence(self._rng) + self._secret()
        if self._rng.random() < 0.1:
            return self._session.bash(command, error=f"Exit code 1\nerror: {output}")
        return self._session.bash(command, output)

    def _edit(self, word: str) -> dict:
        return self._session.edit(self._file(), self._code(1), f"{self._code(1)}  # {word}")

    def _file(self) -> str:
        return "src/{}/{}.py".format(*self._rng.sample(_NOUNS, 2))

    def _code(self, most_lines: int) -> str:
        """With a long tail of rare names, as real code has."""
        rng = self._rng
        return "\n".join(
            "{}_{} = {}{}({})".format(*rng.sample(_NOUNS, 3), int(rng.paretovariate(0.3)), rng.choice(_NOUNS))
            for _ in range(rng.randint(1, most_lines))
        )

    def _secret(self) -> str:
        planted = self._secrets and self._rng.random() < SHARE_WITH_SECRET
        return f"\n{self._rng.choice(self._secrets)}\n" if planted else ""

    def _write_rows(self) -> None:
        session = self._session
        if self.transcripts:
            with session.transcript.open("a") as file:
                file.writelines(json.dumps(row) + "\n" for row in session.rows)
        session.rows.clear()
        session.payloads.clear()


def paced(steps: Iterator[Step], rate: float, rng: random.Random) -> Iterator[Step]:
    """So many a second, on average. One that is held up makes up for the last few seconds."""
    due = time.monotonic() + rng.random() / rate
    for step in steps:
        time.sleep(max(0, due - time.monotonic()))
        due = max(due + rng.uniform(0.5, 1.5) / rate, time.monotonic() - 5)
        yield step
