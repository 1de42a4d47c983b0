"""The sessions on which stretches are fitted, with their model-made labels. The labels hold no text."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from afterword.config.home import Home
from afterword.shared.learning.stretches.dividing import ReadExchange, steps_of
from afterword.shared.learning.stretches.exchanges import exchanges_in
from afterword.shared.learning.stretches.topics import telling_turns
from afterword.shared.store.database import first_column, open_database
from afterword.shared.store.records import observations_of
from afterword.shared.store.vectors import vectors_by_id

from .harness import load

LABELS = Path(__file__).parent / "data" / "stretch-labels.tsv"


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
