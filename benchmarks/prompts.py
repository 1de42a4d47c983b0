"""Real prompts with their labels, and the measures of what is learned from them."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from afterword.producers.importing.importer import ImportReport, find_sources, read_sources
from afterword.shared.model.events import EventKind
from afterword.shared.text.turns import is_automated

from .harness import corpus

RETELLINGS_COUNTED = 5  # of each topic, so that one which is told daily does not outweigh the rest
# Each line is a project, a prompt's hash, where the statement starts and ends, its label and its topic.
TRANSCRIPT_LABELS = Path(__file__).with_name("data") / "transcript_labels.tsv"
TRANSCRIPTS = {"coding": "coding/corpus", "git-sync": "transcripts/git-sync"}  # beside the data set
# Chinese and Japanese have no spaces, so there each character is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_MEASURES = {
    "Worthy": ("worthy", "memories"),
    "Learned": ("learned", "topics"),
    "Spared": ("spared", "retellings"),
}

Session = list[dict]  # rows of conversation JSONL
Kept = tuple[str | None, str]  # a current memory's ref and text


@dataclass(frozen=True)
class Label:
    """A statement in a turn that its speaker would, or arguably would, want an agent to know later."""

    ref: str
    quote: str
    topic: str
    is_lasting: bool


@dataclass(frozen=True)
class Project:
    name: str
    sessions: list[Session]  # in the order in which they began
    labels: list[Label]


class Scorecard:
    """The counts of one project, kept up to date while its sessions are replayed."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.counts: Counter[str] = Counter()
        self._labels: defaultdict[str, list[Label]] = defaultdict(list)
        for label in labels:
            self._labels[label.ref].append(label)
        self._lasting = {each.topic for turn in self._labels.values() for each in turn if each.is_lasting}
        self._tellings: Counter[str] = Counter()

    def topics_of(self, ref: str | None, text: str) -> set[str]:
        """Returns the topics of the labels in that turn that share half the words of the shorter."""
        return {each.topic for each in self._labels.get(ref or "", []) if _overlap(each.quote, text) >= 0.5}

    def begin_session(self, turns: Session, current: Iterable[Kept]) -> None:
        """Counts the session's retellings, given the memories that are current before it."""
        known = self._topics_among(current)
        for topic in self._lasting_in(turn.get("ref", "") for turn in turns):
            if 0 < self._tellings[topic] <= RETELLINGS_COUNTED:
                self.counts.update(retellings=1, spared=topic in known)
            self._tellings[topic] += 1

    def end(self, current: list[Kept]) -> None:
        self.counts.update(
            memories=len(current),
            worthy=sum(bool(self.topics_of(*each)) for each in current),
            topics=len(self._lasting),
            learned=len(self._topics_among(current) & self._lasting),
        )

    def count_asked(self, asked: list[str], prompts: int) -> None:
        """Counts the prompts, by ref, at which the agent was asked, and the lasting topics in them."""
        self.counts.update(prompts=prompts, asked=len(asked), covered=len(self._lasting_in(asked)))

    def _lasting_in(self, refs: Iterable[str]) -> set[str]:
        return {each.topic for ref in refs for each in self._labels.get(ref, [])} & self._lasting

    def _topics_among(self, memories: Iterable[Kept]) -> set[str]:
        return {topic for memory in memories for topic in self.topics_of(*memory)}


def line(name: str, counts: Counter[str]) -> str:
    measures = _MEASURES | (
        {"Asked": ("asked", "prompts"), "Covered": ("covered", "topics")} if counts["prompts"] else {}
    )
    shares = (
        f"{measure} {counts[part]:>3}/{counts[whole]:<3} {counts[part] / max(1, counts[whole]):4.0%}"
        for measure, (part, whole) in measures.items()
    )
    return f"{name:<26}{'   '.join(shares)}"


def projects_in(data_set: Path) -> list[Project]:
    labels = defaultdict(list)
    for row in _rows(data_set / "labels.jsonl"):
        labels[row["project"]].append(
            Label(row["ref"], row["quote"], row["topic"], row["label"] == "lasting")
        )
    return [Project(name, _sessions(_rows(file)), labels[name]) for name, file in corpus(data_set).items()]


def transcript_projects(data_set: Path) -> list[Project]:
    """Returns the two further projects, whose prompts are taken from whole transcripts."""
    spans = defaultdict(list)
    for row in TRANSCRIPT_LABELS.read_text().splitlines():
        name, key, start, end, label, topic = row.split("\t")
        spans[name, key].append((slice(int(start), int(end)), topic, label == "lasting"))
    projects = []
    for name, folder in TRANSCRIPTS.items():
        turns = _conversation_in(data_set.parent / folder)
        labels = [
            Label(turn["ref"], turn["text"][span], topic, is_lasting)
            for turn in turns
            if turn["role"] == "user"
            for span, topic, is_lasting in spans[name, text_key(turn["text"])]
        ]
        projects.append(Project(name, _sessions(turns), labels))
    return projects


def text_key(text: str) -> str:
    """Returns a hash, so that labels hold none of the text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _conversation_in(folder: Path) -> list[dict]:
    """Returns each typed prompt once, after the reply that came last before it."""
    report, turns, seen, last_reply = ImportReport(), [], set(), {}
    for event in read_sources(find_sources([folder], report), None, report, lambda _: None):
        if event.subagent or event.kind not in (EventKind.PROMPT, EventKind.REPLY) or is_automated(event):
            continue
        when = datetime.fromtimestamp(event.time or 0, UTC).isoformat(timespec="milliseconds")
        turn = {"session": event.session, "text": event.text, "time": when}
        if event.kind is EventKind.REPLY:
            last_reply[event.session] = turn | {"role": "assistant", "text": event.text[-600:]}
        elif (when, event.text) not in seen:  # a resumed session repeats its parent's
            seen.add((when, event.text))
            turns += filter(None, [last_reply.pop(event.session, None)])
            turns.append(turn | {"role": "user", "ref": f"{event.session}:{len(turns)}"})
    return turns


def _sessions(turns: list[dict]) -> list[Session]:
    sessions = defaultdict(list)
    for turn in turns:
        sessions[turn["session"]].append(turn)
    return sorted(sessions.values(), key=lambda turns: turns[0]["time"])


def _overlap(one: str, other: str) -> float:
    first, second = (set(_WORD.findall(text.casefold())) for text in (one, other))
    return len(first & second) / max(1, min(len(first), len(second)))


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
