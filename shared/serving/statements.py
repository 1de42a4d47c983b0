"""The rules and candidates that a prompt's words point to, and what the gate weighs of a statement."""

import math
from dataclasses import dataclass, replace

from ..learning import occasions
from ..learning.odds import Features
from ..model.records import OF_A_PERSON
from ..search.evidence import Evidence, Findings
from ..store.reading.tracked import TrackedRecord
from .rulebook import Entry, Rulebook, words_in

RULES_WEIGHED, CANDIDATES_WEIGHED = 8, 3
ADDS, ASKED_FOR = "(adds to the prompt)", "(names its occasion)"
_UNSEEN_WORDS = 2  # or one word of two would be a large share
_TELLING_WORDS = 3  # so many that the prompt lacks, and a statement surely adds to it


@dataclass(frozen=True)
class Mentions:
    """What a prompt names."""

    words: dict[str, str]  # by term
    kinds: set[str]  # of things, such as "package manager"
    occasions: set[str]  # the triggers of the calls that it asks for

    @classmethod
    def of(cls, prompt: str) -> "Mentions":
        return cls(words_in(prompt), occasions.kinds_named(prompt), occasions.occasions_in(prompt))

    def occasion_of(self, entry: Entry) -> str:
        """Returns the call that the prompt asks for and that a statement's derived triggers name."""
        return next((each.partition(":")[2] for each in entry.triggers if each in self.occasions), "")

    def subject_of(self, entry: Entry) -> str:
        """Returns the prompt's words for a statement's subject, or for the kind of thing that it names."""
        if entry.subject and entry.subject <= self.words.keys():
            return " ".join(self.words[term] for term in sorted(entry.subject))
        return min(entry.kinds & self.kinds, default="")

    def is_about(self, entry: Entry) -> bool:
        """Tells whether the prompt names the subject of a standing rule, or of a fact about the set-up."""
        return bool(entry.opens and self.subject_of(entry))

    def asks_for(self, entry: Entry, record: TrackedRecord) -> bool:
        """Tells whether the prompt names the occasion of a rule that is more than inferred."""
        return bool(entry.opens and not record.is_inferred and self.occasion_of(entry))

    def features(self, entry: Entry, evidence: Evidence) -> Features:
        """Returns what the gate weighs of a statement, apart from how well it matches."""
        own, size = entry.words.keys(), len(self.words)
        kinds = words_in(" ".join(kind.partition(" (")[0] for kind in entry.kinds & self.kinds))
        features: Features = {
            "(share of the prompt)": len(self.words.keys() & {*own, *kinds}) / (size + _UNSEEN_WORDS),
            "(prompt's length)": math.log1p(size) / 2,
            ADDS: min(1, len(own - self.words.keys()) / _TELLING_WORDS),
            # A long prompt names many a command in passing.
            ASKED_FOR: 2 * self.asks_for(entry, evidence.record) / math.sqrt(1 + size),
            "(stands)": entry.opens,
            "(is a candidate)": entry.is_candidate,
            "(is inferred)": evidence.record.is_inferred,
        }
        if evidence.similarity is not None and self.is_about(entry):
            features["(meaning, with its subject named)"] = evidence.similarity
        return features


def pointed_to(rulebook: Rulebook, findings: Findings, mentions: Mentions) -> list[Evidence]:
    """Returns the nearest rules whose subject or occasion is named, and candidates with a rare word."""
    found = {}
    for entry in rulebook.near({*mentions.words, *mentions.kinds}, mentions.occasions):
        shared = [word for term, word in findings.uncommon.items() if term in entry.words]
        name = mentions.occasion_of(entry) or mentions.subject_of(entry)
        if shared if entry.is_candidate else name and (entry.opens or entry.record.origin in OF_A_PERSON):
            coverage = len(shared) / max(len(findings.uncommon), 1)
            found[entry] = Evidence(entry.record, shared, coverage, None, name)
    for entry, similarity in rulebook.similarities(list(found), findings).items():
        found[entry] = replace(found[entry], similarity=similarity)
    ranked = sorted(found, key=lambda each: -found[each].relevance)
    rules = [each for each in ranked if not each.is_candidate][:RULES_WEIGHED]
    candidates = [each for each in ranked if each.is_candidate][:CANDIDATES_WEIGHED]
    records = rulebook.records_of([*rules, *candidates])
    return [replace(found[entry], record=record) for entry, record in records.items()]
