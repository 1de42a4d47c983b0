"""Fits the detector on real prompts, and measures it with each project left out, without the stack.

    python -m benchmarks.fit_detector DATA/prompts [--write] [--show]

`--write` then fits on all projects, and writes the shipped weights. `benchmarks.rules` has the figures
of the real stack, which also restates, supersedes and expires.
"""

import argparse
import json
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from afterword.config.settings import Settings
from afterword.shared.learning.judge import Ground, Judge
from afterword.shared.learning.judge.claims import EARLIER_TURNS
from afterword.shared.learning.judge.cues import cues_of, strength_of
from afterword.shared.learning.judge.detector import (
    JUDGED,
    MEANING,
    PLAINNESS,
    ROUTINE,
    SHIPPED_WEIGHTS,
    WORDING,
    WORDINGS,
    ClaimReading,
    Detector,
    Setting,
    readings_of,
    setting_after,
)
from afterword.shared.learning.judge.examples import read_examples
from afterword.shared.learning.judge.grading import Grader
from afterword.shared.learning.judge.recurrence import Hearsay, Telling, cosines, recurrence
from afterword.shared.learning.judge.trained import trained_judge
from afterword.shared.learning.odds import BIAS, log_odds
from afterword.shared.model.events import ObservationType
from afterword.shared.model.memory_types import JUDGED_TYPES

from .harness import DEFAULT_WORK
from .judge import DATA, load_embedder
from .prompts import Kept, Project, Scorecard, Session, line, projects_in, text_key, transcript_projects

# Each line is a real sentence's hash, from 0 to 9 how lasting it sounds by itself, and 2 for a routine
# request or 1 for another errand. A sentence with no line has 0 for both.
RATINGS = DATA / "sentence_ratings.tsv"
WRITTEN = DATA / "written_prompts.tsv"  # model-written, in the manner of real prompts
PROMISING_SHARE = 0.19  # of real prompts
FOLDS = 5
LEAST_CUE_COUNT = 4
CUE_SCALE = 0.2
REAL, WRITTEN_SOURCE, JUDGES = range(3)


@dataclass(frozen=True)
class Fit:
    counts: tuple[float, float, float]  # of a real sentence, a written one and one of the judge's
    inverse_penalty: float
    target: str = "lasting"


WORDING_FITS = {
    WORDING: Fit((1, 0.2, 0), 3),
    PLAINNESS: Fit((1, 1, 2), 5),
    ROUTINE: Fit((1, 0, 0.3), 5, "routine"),
}
MEANING_FIT, GLANCE_FIT, LOOK_FIT = Fit((1, 0, 0), 4), Fit((1, 0.5, 0.1), 1), Fit((1, 0, 0), 1)


@dataclass(frozen=True)
class Example:
    source: int
    project: int  # or for a written sentence its number, so that folds can be made of it
    turn: str
    reading: ClaimReading
    lasting: float
    routine: float
    tellings: Sequence[Telling] = ()


class Vectors:
    """The default model's vectors, each computed once and kept in the work folder."""

    def __init__(self, work: Path) -> None:
        self._embedder, self._file = load_embedder(Settings()), work / "sentence-vectors.pickle"
        self.model = self._embedder.identity
        self._known = pickle.loads(self._file.read_bytes()).get(self.model, {}) if self._file.exists() else {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if missing := [each for each in dict.fromkeys(texts) if each not in self._known]:
            self._known |= zip(missing, self._embedder.documents(missing).astype(np.float16), strict=True)
        return np.array([self._known[each] for each in texts], np.float32)

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_bytes(pickle.dumps({self.model: self._known}))


def typed_turns(session: Session) -> Iterator[tuple[dict, Setting]]:
    turns = [
        (ObservationType.PROMPT if each["role"] == "user" else ObservationType.REPLY, each["text"])
        for each in session
    ]
    for at, turn in enumerate(session):
        if turn["role"] == "user":
            yield turn, setting_after(turns[max(0, at - EARLIER_TURNS) : at])


class Fitter:
    def __init__(self, projects: list[Project], vectors: Vectors) -> None:
        self._projects, self._vectors = projects, vectors
        self.judge = trained_judge(vectors, vectors.model, Settings().cache_dir)
        self._examples = [*self._real_examples(), *_written_examples()]
        texts = [each.reading.claim.text for each in self._examples]
        self._meanings = vectors(texts)
        self._judged = [log_odds(each.score) for each in self.judge.judge(texts)]
        self._typed = [each.reading.claim.lead_in + each.reading.claim.text for each in self._examples]
        self._cues = DictVectorizer()
        strengths = [dict.fromkeys(cues, strength_of(cues) * CUE_SCALE) for cues in map(cues_of, self._typed)]
        self._strengths = sparse.csr_matrix(self._cues.fit_transform(strengths), dtype=np.float64)
        self._sources, self._groups = self._column("source"), self._column("project")
        vectors.save()

    def fit(self, without: Project | None = None) -> Detector:
        """The last step is fitted on the earlier steps' scores for projects that those had not seen."""
        used = (self._sources != REAL) | (self._groups != (self._projects.index(without) if without else -1))
        features = [dict(each.reading.features) for each in self._examples]
        for fold in range(FOLDS):
            unseen = self._groups % FOLDS == fold
            partial = self._first_step(used & ~unseen)
            wording = cache(lambda text, partial=partial: partial.wording(text))
            meanings = self._meanings @ partial.meaning[:-1] + partial.meaning[-1]
            for at in np.flatnonzero(unseen):
                example = self._examples[at]
                features[at] |= wording(self._typed[at])
                features[at] |= recurrence(list(example.tellings), lambda text, of=wording: of(text)[WORDING])
                features[at] |= {MEANING: meanings[at], JUDGED: self._judged[at]}
        at_a_glance = [*self._examples[0].reading.features, *WORDINGS]
        detector = replace(
            self._first_step(used),
            glance_weights=self._last_step(features, at_a_glance, used, GLANCE_FIT),
            look_weights=self._last_step(features, list(features[0]), used, LOOK_FIT),
        )
        best = {
            turn["ref"]: 0.0
            for project in self._projects
            for session in project.sessions
            for turn, _ in typed_turns(session)
            if project is not without
        }
        for at in np.flatnonzero(used & (self._sources == REAL)):
            best[turn] = max(best[turn := self._examples[at].turn], detector.glance(features[at]))
        return replace(
            detector, promising=round(float(np.quantile([*best.values()], 1 - PROMISING_SHARE)), 3)
        )

    def _first_step(self, used: np.ndarray) -> Detector:
        common = np.flatnonzero((self._strengths[used] > 0).sum(axis=0).A1 >= LEAST_CUE_COUNT)
        fits = [
            self._logistic(self._strengths[:, common], used, each) for each in map(WORDING_FITS.get, WORDINGS)
        ]
        rows = np.round(np.stack(fits, axis=1) * np.r_[[CUE_SCALE] * len(common), 1][:, None], 3)
        names = [*np.array(self._cues.feature_names_)[common].tolist(), BIAS]
        return Detector(
            cues=dict(zip(names, rows.tolist(), strict=True)),
            glance_weights={},
            look_weights={},
            promising=1,
            model=self._vectors.model,
            meaning=np.round(self._logistic(self._meanings, used, MEANING_FIT), 3).tolist(),
            centre=np.round(
                self._meanings[used & (self._sources == REAL)].mean(axis=0, dtype=float), 4
            ).tolist(),
        )

    def _last_step(self, features: list[dict], names: list[str], used: np.ndarray, fit: Fit) -> dict:
        table = np.array([[each[name] for name in names] for each in features], float)
        return dict(zip([*names, BIAS], np.round(self._logistic(table, used, fit), 3).tolist(), strict=True))

    def _logistic(self, table: np.ndarray | sparse.csr_matrix, used: np.ndarray, fit: Fit) -> np.ndarray:
        """Returns the weights, and then the bias. An example counts as a yes and as a no, by its target."""
        weights = np.array(fit.counts)[self._sources] * used
        targets = self._column(fit.target)
        shares = np.r_[weights * targets, weights * (1 - targets)]
        rows = np.flatnonzero(shares)
        model = LogisticRegression(C=fit.inverse_penalty, max_iter=500)
        model.fit(table[rows % len(weights)], rows < len(weights), sample_weight=shares[rows])
        return np.r_[model.coef_[0], model.intercept_].astype(float)

    def _column(self, name: str) -> np.ndarray:
        return np.array([getattr(each, name) for each in self._examples])

    def _real_examples(self) -> Iterator[Example]:
        """A target is half the label, which knows the project's history, and half the sentence's rating."""
        rows = (row.split("\t") for row in RATINGS.read_text().splitlines())
        ratings = {key: (int(lasting) / 9, int(routine) / 2) for key, lasting, routine in rows}
        centre = self._vectors([each.text for each in read_examples(WRITTEN)]).mean(axis=0)

        def similarities(text: str, others: list[str]) -> dict[str, float]:
            vectors = self._vectors([text, *others])
            return dict(zip(others, cosines(vectors[0], vectors[1:], centre), strict=True))

        for number, project in enumerate(self._projects):
            card, hearsay = Scorecard(project.labels), Hearsay()
            for at, session in enumerate(project.sessions):
                for turn, setting in typed_turns(session):
                    for reading in readings_of(turn["text"], setting):
                        claim = reading.claim
                        rating, routine = ratings.get(text_key(claim.sentence)[:10], (0, 0))
                        target = (bool(card.topics_of(turn["ref"], claim.text)) + rating) / 2
                        alike = similarities(claim.text, hearsay.sharing_words(claim.text, at))
                        tellings = hearsay.tellings(claim.text, at, alike)
                        yield Example(REAL, number, turn["ref"], reading, target, routine, tellings)
                    hearsay.hear(at, turn["text"])


def _written_examples() -> Iterator[Example]:
    for source, examples in ((WRITTEN_SOURCE, read_examples(WRITTEN)), (JUDGES, read_examples())):
        for number, example in enumerate(examples):
            setting = Setting("Done." * (number % 3 > 0))
            for reading in readings_of(example.text, setting)[-1:]:
                is_lasting = example.label in ("lasting", *JUDGED_TYPES)
                yield Example(source, number, "", reading, is_lasting, (example.label == "task") / 2)


def simulate(
    project: Project, detector: Detector, judge: Judge, vectors: Vectors, show: bool
) -> Counter[str]:
    grader, card, hearsay = (
        Grader(detector, judge, vectors, vectors.model),
        Scorecard(project.labels),
        Hearsay(),
    )
    current: dict[str, Kept] = {}  # a statement's text stands in for its id
    for at, session in enumerate(project.sessions):
        card.begin_session(session, current.values())
        turns = list(typed_turns(session))
        graded = grader.grade([(turn["text"], setting) for turn, setting in turns], at, hearsay)
        for (turn, _), found in zip(turns, graded, strict=True):
            for each in found:
                text = each.statement.text
                hearsay.keep(text, text, vectors([text])[0], [at])
                is_known = text in current or (
                    each.ground is Ground.REPEATED and current.keys() & each.retells
                )
                if each.ground and not is_known:
                    current[text], is_worthy = (turn["ref"], text), bool(card.topics_of(turn["ref"], text))
                    card.counts.update({each.ground: 1, f"{each.ground}, worthy": is_worthy})
                    if show:
                        print(f"    {'+' if is_worthy else '-'} {each.ground:<28} {text[:150]!r}")
            hearsay.hear(at, turn["text"])
    card.end(list(current.values()))
    return card.counts


def write_detector(detector: Detector, path: Path) -> None:
    path.write_text(json.dumps(asdict(detector), separators=(",", ":")) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_set", type=Path)
    parser.add_argument("--write", action="store_true", help="Write the shipped weights.")
    parser.add_argument("--show", action="store_true", help="Print each memory, and why it is current.")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    projects, vectors = projects_in(options.data_set), Vectors(options.work)
    fitter, total = Fitter([*projects, *transcript_projects(options.data_set)], vectors), Counter[str]()
    for project in projects:
        counts = simulate(project, fitter.fit(without=project), fitter.judge, vectors, options.show)
        print(line(project.name, counts), flush=True)
        total.update(counts)
    print(line("All", total))
    for ground in Ground:
        print(f"  {ground}: {total[f'{ground}, worthy']} worthy of {total[ground]}")
    if options.write:
        write_detector(fitter.fit(), SHIPPED_WEIGHTS)


if __name__ == "__main__":
    main()
