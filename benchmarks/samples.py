"""Questions with their candidates and signals, taken from the real engine, for fitting the ranker."""

import random
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from afterword.config.settings import load_settings
from afterword.shared.protocol.search import Search
from afterword.shared.search.engine import DEPTH as CANDIDATES
from afterword.shared.search.engine import SearchEngine
from afterword.shared.search.indexes import Indexes
from afterword.shared.search.query_model import QueryModel
from afterword.shared.search.ranking.ranker import Ranker, total
from afterword.shared.search.ranking.signals import Candidates, gather
from afterword.shared.store.database import open_database
from afterword.shared.text.stop_words import STOP_WORDS

from .harness import Question, questions, use_home
from .retrieval import DEPTH, unrelated_questions

LOOKUPS = 150
RARE = 5  # records that hold a word


@dataclass(frozen=True)
class Sample:
    question: Question
    fold: int
    candidates: Candidates
    names: np.ndarray  # each candidate's session or ref
    keywords_only: "Sample | None" = None  # as it is while there is no model
    meaning_only: "Sample | None" = None  # as if it shared no word with any record

    def most_relevant(self, ranker: Ranker) -> float:
        scores = total(ranker.shares(self.candidates))
        return ranker.relevance_of(self.candidates, scores, with_model=True).max()


class Bench:
    """One data set's store, with its own questions, made-up lookups, and the other sets' questions."""

    def __init__(self, data_set: Path, root: Path, all_sets: Sequence[Path], folds: int) -> None:
        home = use_home(root)
        settings = load_settings(home)
        self.name, self._folds = data_set.name, folds
        self._db = open_database(home.database)
        self._indexes = Indexes(home, self._db, sys.exit)
        self._model = _Remembering(settings, sys.exit)
        self._engine = SearchEngine(self._db, settings, self._indexes, self._model, str)
        self._indexes.refresh()
        self._projects = dict(self._db.execute("SELECT name, id FROM projects").fetchall())
        rows = self._db.execute(
            "SELECT seq, ref, name, r.id FROM records r JOIN sessions s ON s.id = session"
        )
        self._names = {row[0]: {"record": row[1], "session": row[2], "id": row[3]} for row in rows}

        own = questions(data_set)
        self._order = sorted({question.project for question in own})
        self.asked = self._samples(own)
        self.lookups = self._samples(self._lookups(), name="id")
        self.unrelated = {
            other.name: self._samples(unrelated_questions(own, other))
            for other in all_sets
            if other != data_set
        }

    def search(self, sample: Sample, ranker: Ranker) -> list[tuple[str, float]]:
        self._engine.ranker = ranker
        question = sample.question
        hits = self._engine.search(_request(question), self._visible(question))
        field = "id" if question.asked_at == "" else "session" if question.by == "session" else "ref"
        return [(getattr(hit, field), hit.relevance) for hit in hits]

    def _visible(self, question: Question) -> list[int]:
        return [0, self._projects[question.project]]

    def _samples(self, asked: Sequence[Question], name: str | None = None) -> list[Sample]:
        samples = []
        for position, question in sorted(enumerate(asked), key=lambda each: each[1].project):
            sources = self._engine.sources(_request(question), self._visible(question))
            # Whole projects are held out where there are several, so that none leaks into its own test.
            group = self._order.index(question.project) if len(self._order) >= self._folds else position
            variants = []
            for each in (sources, replace(sources, query_vector=None), replace(sources, terms=[])):
                candidates = gather(each, CANDIDATES)
                seqs = sources.catalog.seq[candidates.rows]
                names = np.array([self._names[seq][name or question.by] for seq in seqs])
                variants.append(Sample(question, group % self._folds, candidates, names))
            samples.append(replace(variants[0], keywords_only=variants[1], meaning_only=variants[2]))
        return samples

    def _lookups(self) -> list[Question]:
        """A few words that the user recalls of one record, sometimes with one that is not in it.

        The sets' own questions never ask like this, and a ranker fitted on them alone buries exact matches.
        """
        chance, keywords, lookups = random.Random(0), self._indexes.keywords, []
        rows = self._db.execute(
            "SELECT seq, p.id, p.name, text FROM records JOIN projects p ON p.id = project"
        )
        rows = rows.fetchall()
        for seq, project, name, text in chance.sample(rows, len(rows)):
            words = [w for w in dict.fromkeys(re.findall(r"\w{4,30}", text)) if w.lower() not in STOP_WORDS]
            query = " ".join(chance.sample(words, min(len(words), chance.randint(1, 3))))
            sources = self._engine.sources(Search(query=query, mode="keyword"), [project])
            holders = [set(keywords.best([term], term.matching)[0].tolist()) for term in sources.terms]
            if not holders or seq not in (gold := set.intersection(*holders)) or len(gold) > RARE:
                continue
            if len(holders) > 1 and chance.random() < 0.3:
                query += " " + chance.choice(re.findall(r"[a-z]{4,}", chance.choice(rows)[3]) or [""])
            lookups.append(
                Question(name, query, frozenset(self._names[each]["id"] for each in gold), "record", "")
            )
            if len(lookups) == LOOKUPS:
                break
        return lookups


class _Remembering(QueryModel):
    """Each question is asked once for every ranker that is tried."""

    def embed(self, scrubbed_query, identity):
        known = vars(self).setdefault("known", {})
        if scrubbed_query not in known:
            known[scrubbed_query] = super().embed(scrubbed_query, identity)
        return known[scrubbed_query]


def _request(question: Question) -> Search:
    request = Search(query=question.query, limit=DEPTH[question.by], by=question.by)
    return replace(request, as_of=datetime.fromisoformat(question.asked_at)) if question.asked_at else request
