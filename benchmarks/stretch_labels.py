"""The sessions on which stretches are fitted, with their model-made labels. The labels hold no text."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby, pairwise
from pathlib import Path

from afterword.config.home import Home
from afterword.config.settings import Settings
from afterword.shared.consolidation.dividing import Divider
from afterword.shared.learning.odds import Features
from afterword.shared.learning.stretches.dividing import ReadExchange, steps_of
from afterword.shared.learning.stretches.exchanges import SessionExchange, exchanges_in
from afterword.shared.learning.stretches.moves import move_features
from afterword.shared.learning.stretches.topics import telling_turns
from afterword.shared.model.records import Kind, Record
from afterword.shared.store.database import first_column, open_database
from afterword.shared.store.reading.stretches import Stretch
from afterword.shared.store.records import observations_of
from afterword.shared.store.vectors import vectors_by_id

from .harness import corpus, load
from .judge import load_embedder

LABELS = Path(__file__).parent / "data" / "stretch-labels.tsv"
MOVES = LABELS.with_name("move-labels.tsv")
AMENDMENTS = LABELS.with_name("amendment-labels.tsv")
WRITTEN = LABELS.with_name("written_sessions.txt")
_WRITTEN_FROM = 1_700_000_000  # seconds since the epoch


@dataclass(frozen=True)
class Label:
    """One exchange's."""

    subject: int
    move: str  # R refuses the reply before it, A accepts it, O is any other
    sentences: dict[str, bool]  # by digest: whether it belongs in the outcome


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def projects_in(data: Path) -> dict[str, list[tuple[str, Path]]]:
    """Returns, for each set, the projects that it is imported as and where each one's sessions are."""
    chats = [
        (name, data / "decisions" / f"{name}.jsonl") for name in ("conversation", "conversation-amended")
    ]
    folders = [*sorted((data / "sessions").iterdir()), data / "transcripts" / "git-sync"]
    sets = {folder.name: [(folder.name, folder)] for folder in folders if folder.is_dir()}
    return sets | {"cli": [("cli", next((data / "coding" / "corpus").iterdir()))], "decisions": chats}


def sessions_of(name: str, sources: list[tuple[str, Path]], work: Path) -> Iterator[list[ReadExchange]]:
    """Imports a set through the real pipeline, once, and yields each session's steps, oldest first."""
    load(root := work / "stores" / name, sources, work)
    with closing(open_database(Home(root).database)) as db:
        for session in first_column(db, "SELECT id FROM sessions ORDER BY active_at"):
            if exchanges := exchanges_in(list(observations_of(db, session).values())):
                turns = [turn.id for each in exchanges for turn in telling_turns(each)]
                yield steps_of(exchanges, vectors_by_id(db, turns))


def key_of(step: ReadExchange) -> str:
    opener = step.exchange.opener
    return digest(opener.session, round(opener.time.timestamp()))


def read_labels() -> dict[str, Label]:
    rows = (line.split("\t") for line in LABELS.read_text().splitlines() if not line.startswith("#"))
    return {
        key: Label(
            int(subject), move, dict.fromkeys(others.split(), False) | dict.fromkeys(kept.split(), True)
        )
        for key, subject, move, kept, others in rows
    }


def labelled_moves(data: Path) -> Iterator[tuple[Features, str]]:
    """Yields the features and the label of real prompts, each after the end of a reply."""
    labels = dict(line.split("\t") for line in MOVES.read_text().splitlines() if not line.startswith("#"))
    for file in corpus(data / "prompts").values():
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        for reply, prompt in pairwise(rows):
            if label := labels.get(digest(prompt.get("ref"))):
                earlier, answer = _record(reply, "reply"), SessionExchange(_record(prompt, "prompt"))
                yield move_features(SessionExchange(earlier, [earlier]), answer), label


def written_sessions(conversation: Path) -> dict[str, Label]:
    """Writes the model-written sessions as a conversation to import, and returns their labels."""
    labels, rows = {}, []
    for number, session in enumerate(WRITTEN.read_text().split("\n=\n")[1:]):
        lines = [line.split("\t") for line in session.strip().splitlines()]
        for prefix, turn in groupby(lines, lambda line: line[0].rstrip("*")):
            sentences, time = {text: "*" in marks for marks, text in turn}, _WRITTEN_FROM + 60 * len(rows)
            if prefix != "A":
                label = labels[digest(str(number), time)] = Label(int(prefix[1:-1]), prefix[-1], {})
            label.sentences.update({digest(text)[:4]: belongs for text, belongs in sentences.items()})
            role, when = "assistant" if prefix == "A" else "user", datetime.fromtimestamp(time, UTC)
            rows.append(
                {"session": number, "role": role, "time": when.isoformat(), "text": " ".join(sentences)}
            )
    conversation.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return labels


def pair_labels() -> dict[str, bool]:
    rows = (line.split("\t") for line in AMENDMENTS.read_text().splitlines() if not line.startswith("#"))
    return {key: label == "amends" for key, label in rows}


def like_stretches(root: Path) -> Iterator[tuple[str, Features, Stretch, Stretch]]:
    """Divides a store's sessions with the shipped weights, and yields the pairs that consolidation weighs."""
    with closing(open_database(Home(root).database)) as db:
        divider, pairs = Divider(db, load_embedder(Settings()), lambda: None), {}
        for session in first_column(db, "SELECT id FROM sessions ORDER BY active_at"):
            divider.divide(session)
        for session in first_column(db, "SELECT id FROM sessions ORDER BY active_at"):
            pairs |= {digest(a.id, b.id): (features, a, b) for a, b, features in divider.pairs(session)}
    yield from ((key, *pair) for key, pair in pairs.items())


def _record(row: dict, type_: str) -> Record:
    time = datetime.fromisoformat(row["time"])
    return Record(id="", kind=Kind.OBSERVATION, type=type_, title="", text=row["text"], project="", time=time)
