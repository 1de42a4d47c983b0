"""What is learned from real prompts: how much of it is worthy, and how many retellings it would have spared.

    python -m benchmarks.rules DATA/prompts [--projects NAME...] [--show]

Each project is replayed through the real stack, session by session, with learning in between.
"""

import argparse
import json
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from afterword.client import Client, Record
from afterword.client.cli import app

from .harness import DEFAULT_WORK, corpus, running_with_cache

RETELLINGS_COUNTED = 5  # of each topic, so that one which is told daily does not outweigh the rest
# Chinese and Japanese have no spaces, so there each character is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_MEASURES = {
    "Worthy": ("worthy", "memories"),
    "Learned": ("learned", "topics"),
    "Spared": ("spared", "retellings"),
}


@dataclass(frozen=True)
class Label:
    """A statement in a turn that its speaker would, or arguably would, want an agent to know later."""

    ref: str
    quote: str
    topic: str
    is_lasting: bool


class Scorecard:
    """The counts of one project, kept up to date while its sessions are replayed."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.counts: Counter[str] = Counter()
        self._labels: defaultdict[str, list[Label]] = defaultdict(list)
        for label in labels:
            self._labels[label.ref].append(label)
        self._lasting = {each.topic for turn in self._labels.values() for each in turn if each.is_lasting}
        self._tellings: Counter[str] = Counter()

    def topics_of(self, memory: Record) -> set[str]:
        """Returns the topics of the labels in the memory's turn that share half the words of the shorter."""
        labels = self._labels.get(memory.ref or "", [])
        return {each.topic for each in labels if _overlap(each.quote, memory.text) >= 0.5}

    def begin_session(self, refs: Iterable[str], current: Iterable[Record]) -> None:
        """Counts the session's retellings, given the memories that are current before it."""
        known = self._topics_among(current)
        for topic in {each.topic for ref in refs for each in self._labels.get(ref, [])} & self._lasting:
            if 0 < self._tellings[topic] <= RETELLINGS_COUNTED:
                self.counts.update(retellings=1, spared=topic in known)
            self._tellings[topic] += 1

    def end(self, current: list[Record]) -> None:
        self.counts.update(
            memories=len(current),
            worthy=sum(bool(self.topics_of(each)) for each in current),
            topics=len(self._lasting),
            learned=len(self._topics_among(current) & self._lasting),
        )

    def _topics_among(self, memories: Iterable[Record]) -> set[str]:
        return {topic for memory in memories for topic in self.topics_of(memory)}


def _overlap(one: str, other: str) -> float:
    first, second = (set(_WORD.findall(text.casefold())) for text in (one, other))
    return len(first & second) / max(1, min(len(first), len(second)))


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def labels_by_project(data_set: Path) -> defaultdict[str, list[Label]]:
    labels = defaultdict(list)
    for row in _rows(data_set / "labels.jsonl"):
        labels[row["project"]].append(
            Label(row["ref"], row["quote"], row["topic"], row["label"] == "lasting")
        )
    return labels


def sessions_in(file: Path) -> list[list[dict]]:
    """Returns each session's turns, the sessions in the order in which they began."""
    sessions = defaultdict(list)
    for turn in _rows(file):
        sessions[turn["session"]].append(turn)
    return sorted(sessions.values(), key=lambda turns: turns[0]["time"])


def replay(project: str, sessions: list[list[dict]], card: Scorecard, scratch: Path) -> list[Record]:
    """Imports and learns from one session after the other, and returns the memories that are left."""
    current: list[Record] = []
    with Client(project, timeout=600) as memory:
        for turns in sessions:
            card.begin_session((turn["ref"] for turn in turns if "ref" in turn), current)
            scratch.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
            with redirect_stdout(StringIO()):
                app(["import", str(scratch), "--project", project, "--json"], standalone_mode=False)
            memory.consolidate(as_of=turns[-1]["time"])
            current = [each for each in memory.list() if each.origin == "stated"]
    card.end(current)
    return current


def line(name: str, counts: Counter[str]) -> str:
    shares = (
        f"{measure} {counts[part]:>3}/{counts[whole]:<3} {counts[part] / max(1, counts[whole]):4.0%}"
        for measure, (part, whole) in _MEASURES.items()
    )
    return f"{name:<26}{'   '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_set", type=Path)
    parser.add_argument("--projects", nargs="+", help="Default: all.")
    parser.add_argument("--show", action="store_true", help="Print each memory, with its topics.")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    labels, files, total = labels_by_project(options.data_set), corpus(options.data_set), Counter[str]()
    for project in options.projects or files:
        # A home of its own, so that no project learns from another's sessions.
        shutil.rmtree(root := options.work / "rules", ignore_errors=True)
        with running_with_cache(root, options.work), Client(project) as memory:
            memory.drain()
            card = Scorecard(labels[project])
            kept = replay(project, sessions_in(files[project]), card, root / "session.jsonl")
        print(line(project, card.counts), flush=True)
        for each in kept if options.show else ():
            print(f"    {', '.join(sorted(card.topics_of(each))) or '-':<30} {each.text[:120]!r}")
        total.update(card.counts)
    print(line("All", total))


if __name__ == "__main__":
    main()
