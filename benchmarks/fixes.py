"""Replays the failures of a store in time order, and measures the fixes that they are offered.

    python -m benchmarks.fixes STORE.db [--list fixes|offers|unlabelled|misses|repeated]

A copy of the store, without its fixes, learns each one at the moment of its pass, and each session's history
at its end. Every failure is put to the code that answers hooks.
"""

import argparse
import sqlite3
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from afterword.config.settings import Settings
from afterword.shared.consolidation.fixing import add_fix, note_failures
from afterword.shared.learning.fixes import fixes_in
from afterword.shared.learning.fixes.runs import Execution, run_of
from afterword.shared.model import identity
from afterword.shared.serving.context import AgentContext
from afterword.shared.serving.fixes import brought_by_failure, repeated_failures
from afterword.shared.store.database import Database, open_database, transaction
from afterword.shared.store.fixes import wrapping_in
from afterword.shared.store.records import observations_of
from afterword.shared.text.items import Item

LABELS = Path(__file__).parent / "data" / "fix-offers.tsv"
RECURRENCES = Path(__file__).parent / "data" / "fix-recurrences.tsv"
_UNLEARN = "DELETE FROM records WHERE kind = 'memory'; DELETE FROM habits"


@dataclass(frozen=True)
class Offer:
    failure: Execution
    item: Item | None

    @property
    def key(self) -> str:
        """Names the failure together with the very words that it was offered."""
        return identity.record_id(self.failure.record.ref, self.item and self.item.record.text)

    def __str__(self) -> str:
        offered = f"[{self.item.label}]\n{self.item.record.text}" if self.item else "nothing"
        return f"===== #{self.key}\n{self.failure.record.text}\n--- OFFERED: {offered}"


def replay(db: Database) -> tuple[list[Offer], Counter[str], list[str]]:
    """Returns each failure's offer, what was learned, and the lines of the starts."""
    offers, learned, starts, events = [], Counter(), [], []
    projects = dict(db.execute("SELECT id, project FROM sessions WHERE active_at").fetchall())
    sessions = {each: list(observations_of(db, each).values()) for each in projects}
    for session, records in sessions.items():
        events += [(record.time, session, at) for at, record in enumerate(records)]
    fixes, settings = defaultdict(list), Settings()
    for moment, session, at in sorted(events):
        project, records, now = projects[session], sessions[session], moment.timestamp()
        context = AgentContext(db=db, settings=settings, scopes=[project], session=None, now=now)
        if not at:
            starts += [item.line for item in repeated_failures(context)]
            fixes[session] = fixes_in(records, wrapping_in(db, project))
        if (run := run_of(records[at])) and run.may_have_failed:
            offers.append(Offer(run, next(iter(brought_by_failure(context, run)), None)))
        learned.update(
            add_fix(db, project, fix, now) for fix in fixes[session] if fix.evidence is records[at]
        )
        if at == len(records) - 1:
            note_failures(db, project, session, records, fixes[session])
    return offers, learned, starts


def _rows(path: Path) -> Iterator[list[str]]:
    return (line.split("\t") for line in path.read_text().splitlines() if not line.startswith("#"))


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--list", choices=("fixes", "offers", "unlabelled", "misses", "repeated"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = sqlite3.connect(f"{arguments.store.resolve().as_uri()}?mode=ro", uri=True)
        with closing(source), closing(sqlite3.connect(Path(folder, "copy.db"))) as copy:
            source.backup(copy)
        with closing(open_database(Path(folder, "copy.db"))) as db:
            db.executescript(_UNLEARN)
            with transaction(db):
                failures, learned, starts = replay(db)
            texts = [text for (text,) in db.execute("SELECT text FROM records WHERE kind = 'memory'")]

    labels = {key: label == "relevant" for key, label in _rows(LABELS)}
    worths = dict(_rows(RECURRENCES))
    offers = [each for each in failures if each.item]
    judged = [labels[each.key] for each in offers if each.key in labels]
    recurrences = [each for each in failures if each.failure.record.ref in worths]
    knowledge = [each for each in recurrences if worths[each.failure.record.ref] != "slip"]
    failed = sum(each.failure.failed for each in failures)
    print(f"{failed} failures, {learned['fixes']} fixes, {learned['reinforced']} times reinforced")
    print(f"Relevant offers: {share(sum(judged), len(judged))}; {len(offers) - len(judged)} unlabelled")
    for name, chosen in (("Recurrences", recurrences), ("Those that are no slip", knowledge)):
        answered = sum(labels.get(each.key, False) for each in chosen)
        print(f"{name}, with a relevant offer: {share(answered, len(chosen))}")
    listings = {
        "fixes": texts,
        "offers": offers,
        "unlabelled": [each for each in offers if each.key not in labels],
        "misses": [each for each in knowledge if not labels.get(each.key)],
        "repeated": dict.fromkeys(line.partition("] ")[2] for line in starts),
    }
    for entry in listings.get(arguments.list, ()):
        print(f"\n{entry}")


if __name__ == "__main__":
    main()
