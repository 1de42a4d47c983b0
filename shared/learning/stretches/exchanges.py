"""A session as a list of exchanges, and each turn as the sentences that could be quoted from it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ...model.events import AUTOMATED, ObservationType
from ...model.records import Record
from ...text.sentences import sentence_ends
from ..fixes import is_edit
from ..judge.prose import READ_CHARS
from ..judge.typed import typed_paragraphs
from ..wordings import Span

FIRST_SENTENCES, LAST_SENTENCES = 20, 10  # of a long turn
_LEAST_CHARS = 12  # of an agent's sentence
_BRIEF_CHARS = 400  # a shorter automated turn only wakes the agent
_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_LINE = re.compile(
    r"^[ \t]*(?:(?:[-*•]|\d{1,2}[.)])[ \t]+)?([^\s#|>].*(?:(?<=[\w,])\n[a-z].*)*)", re.MULTILINE
)
_CHOSEN = re.compile(r"^.+\n→ .+", re.MULTILINE)  # a dialog's question with its answer
_DIALOGS = ("AskUserQuestion", "request_user_input", "ask_user", "question")  # as each agent names them
_LETTERS = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True)
class SessionExchange:
    """A turn in the user's place, and all that followed before the next."""

    opener: Record
    turns: list[Record] = field(default_factory=list)  # the replies, and the dialogs that were answered
    edited: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)

    @property
    def is_typed(self) -> bool:
        return self.opener.type == ObservationType.PROMPT

    @property
    def report(self) -> Record | None:
        """Returns the last reply, which is what the person answers."""
        return next((each for each in reversed(self.turns) if each.type == ObservationType.REPLY), None)

    @property
    def ended(self) -> float:
        return [self.opener, *self.turns][-1].time.timestamp()


def exchanges_in(session: Sequence[Record]) -> list[SessionExchange]:
    exchanges: list[SessionExchange] = []
    for record in session:
        is_brief = AUTOMATED in record.metadata and len(record.text) >= _BRIEF_CHARS and record.text[0] != "<"
        is_reply = record.type == ObservationType.REPLY
        if record.type == ObservationType.PROMPT or is_brief or (is_reply and not exchanges):
            exchanges.append(SessionExchange(record))
        elif exchanges and (is_reply or is_dialog(record)):
            exchanges[-1].turns.append(record)
        elif exchanges and (is_edit(record) or record.type == ObservationType.FILE_READ):
            files = exchanges[-1].edited if is_edit(record) else exchanges[-1].read
            files.extend(file for file in record.files if not file.startswith(("/", "~")))
    return exchanges


def first_sentences(turn: Record | None, count: int = 1) -> list[str]:
    return [turn.text[start:end] for start, end in sentence_spans(turn)[:count]] if turn else []


def is_dialog(record: Record) -> bool:
    """Tells whether this is a call in which the agent offered options and the person picked."""
    return record.tool in _DIALOGS


def sentence_spans(turn: Record) -> list[Span]:
    """Returns where a turn's sentences of prose stand. Of a person's turn, only their own words count."""
    text = turn.text[:READ_CHARS]
    if is_dialog(turn):
        return [match.span() for match in _CHOSEN.finditer(text)]
    spans = list(_sentences(_FENCED.sub(lambda block: "\n" * len(block[0]), text)))
    if turn.type == ObservationType.PROMPT:
        own = " ".join(sentence for paragraph in typed_paragraphs(text) for sentence in paragraph)
        spans = [(start, end) for start, end in spans if " ".join(text[start:end].split())[:30] in own]
    else:
        spans = [(a, b) for a, b in spans if b - a >= _LEAST_CHARS and _LETTERS.search(text, a, b)]
    return spans[:FIRST_SENTENCES] + spans[FIRST_SENTENCES:][-LAST_SENTENCES:]


def _sentences(text: str) -> Iterator[Span]:
    for match in _LINE.finditer(text):
        line, at = match[1].replace("\n", " ").rstrip(), match.start(1)
        for start, end in pairwise([0, *sentence_ends(line), len(line)]):
            if sentence := line[start:end].lstrip():
                yield at + end - len(sentence), at + end
