"""Replays a store's sessions in time order, and measures the fixes offered for later failures.

python -m benchmarks.fixes STORE.db [--list fixes|unlabelled|misses|routines]
"""

import argparse
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from afterword.shared.learning.fixes import (
    Fix,
    failed,
    fixes_in,
    prevailing,
    routines_in,
    same_fix,
    signatures,
)
from afterword.shared.learning.fixes.runs import run_of
from afterword.shared.model.records import Record
from afterword.shared.store.records import records_by_seq

LABELS = Path(__file__).parent / "data" / "fix-offers.tsv"
RECURRENCES = Path(__file__).parent / "data" / "fix-recurrences.tsv"
OFFERS_PER_FAILURE = 3
ROUTINE_SESSIONS = 3


@dataclass(frozen=True)
class Offer:
    failure: Record
    fix: Fix

    @property
    def key(self) -> tuple[str, ...]:
        """One failure may yield a fix for each lint rule, so the rule is part of a fix's name."""
        rules = [
            each.removeprefix("lint rule ") for each in self.fix.signatures if each.startswith("lint rule ")
        ]
        return (self.failure.ref or "", self.fix.failure.ref or "", rules[0] if rules else "-")


def sessions_in(store: Path) -> list[list[Record]]:
    db = sqlite3.connect(f"{store.resolve().as_uri()}?mode=ro", uri=True)
    db.row_factory = sqlite3.Row
    rows = db.execute(
        "SELECT seq, session FROM records WHERE kind = 'observation' ORDER BY time, seq"
    ).fetchall()
    records = records_by_seq(db, [row["seq"] for row in rows])
    sessions = defaultdict(list)
    for row in rows:
        sessions[row["session"]].append(records[row["seq"]])
    return list(sessions.values())


def distinct(fixes: list[Fix]) -> list[Fix]:
    """Without those that would only reinforce an earlier one."""
    kept: list[Fix] = []
    for fix in sorted(fixes, key=lambda fix: fix.evidence.time):
        rivals = _matching(kept, fix.failure.project, list(fix.signatures))
        if not any(same_fix(fix.text, rival.text) for rival in rivals):
            kept.append(fix)
    return kept


def offers_for(failure: Record, fixes: list[Fix]) -> list[Offer]:
    """The most exact matches, and of those the latest."""
    marks = signatures(output_of(failure))
    earlier = [fix for fix in reversed(fixes) if fix.evidence.time < failure.time]
    found = _matching(earlier, failure.project, marks)
    found.sort(key=lambda fix: min(marks.index(each) for each in fix.signatures if each in marks))
    return [Offer(failure, fix) for fix in found[:OFFERS_PER_FAILURE]]


def output_of(record: Record) -> str:
    run = run_of(record)
    return run.output if run else ""


def _matching(fixes: list[Fix], project: str, marks: list[str]) -> list[Fix]:
    return [
        fix for fix in fixes if fix.failure.project == project and not set(marks).isdisjoint(fix.signatures)
    ]


def _rows(path: Path) -> Iterator[list[str]]:
    return (line.split("\t") for line in path.read_text().splitlines() if not line.startswith("#"))


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--list", choices=("fixes", "unlabelled", "misses", "routines"))
    arguments = parser.parse_args()

    sessions = sessions_in(arguments.store)
    found = [fix for session in sessions for fix in fixes_in(session)]
    fixes = distinct(found)
    failures = [record for session in sessions for record in session if failed(record)]
    offered = [offers for failure in failures if (offers := offers_for(failure, fixes))]
    offers = [offer for each in offered for offer in each]
    labels = {tuple(row[:3]): row[3] == "relevant" for row in _rows(LABELS)}
    refs = {row[0] for row in _rows(RECURRENCES)}
    recurrences = [failure for failure in failures if failure.ref in refs]
    served = {offer.failure.ref for offer in offers if labels.get(offer.key)}
    routines = Counter(routine.key for session in sessions for routine in routines_in(session))
    recurring = {key: count for key, count in routines.most_common() if count >= ROUTINE_SESSIONS}

    hidden = sum(failure.outcome != "failure" for failure in failures)
    print(f"{len(sessions)} sessions, {len(failures)} failures ({hidden} with a hidden exit status)")
    print(f"{len(found)} fixes, {len(fixes)} distinct")
    print(f"{len(recurring)} recurring routines, {len(prevailing(recurring))} prevailing")
    print(f"{len(offers)} offers for {len(offered)} failures")
    for name, chosen in (("all offers", offers), ("first offers", [each[0] for each in offered])):
        judged = [labels[offer.key] for offer in chosen if offer.key in labels]
        print(f"Relevant, {name}: {_share(sum(judged), len(judged))}; {len(chosen) - len(judged)} unlabelled")
    answered = sum(failure.ref in served for failure in recurrences)
    print(f"Recurrences that got a relevant offer: {_share(answered, len(recurrences))}")

    listings = {
        "fixes": (fix.text for fix in fixes),
        "unlabelled": (
            "\t".join(offer.key) + f"\n{output_of(offer.failure)}\n{offer.fix.text}"
            for offer in offers
            if offer.key not in labels
        ),
        "misses": (failure.text for failure in recurrences if failure.ref not in served),
        "routines": (f"{count} sessions: {key}" for key, count in recurring.items()),
    }
    for entry in listings.get(arguments.list, ()):
        print(f"\n{entry}")


if __name__ == "__main__":
    main()
