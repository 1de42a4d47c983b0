"""The memories, past turns and commits nearest to a text, each with the evidence that it bears on it."""

from dataclasses import replace

import numpy as np

from ..model.events import ObservationType
from ..model.records import Kind
from ..store.database import Database
from ..store.reading.tracked import tracked_by_seq
from ..text.analysis import query_words, topical_terms
from .catalog import Catalog, Mask, union
from .evidence import WORDS_WEIGHT, Evidence, Findings
from .indexes import Indexes
from .keywords.reader import MAX_TERMS, idf
from .query_model import QueryModel
from .sources import BACKGROUND_WEIGHT
from .vectors.segments import Ints

TERMS_WEIGHED = 100
UNSEEN_RECORDS = 1_000  # or in a young project no word would be rare
NEAREST = 20  # from each source
MEMORIES_KEPT, TURNS_KEPT, COMMITS_KEPT = 10, 14, 4
# A word is common if more records than both of these hold it.
COMMON_SHARE, COMMON_RECORDS = 0.02, 20


def gather_evidence(
    db: Database, indexes: Indexes, model: QueryModel, projects: list[int], session: int | None, text: str
) -> Findings:
    """Finds the memories, turns and commits nearest to a scrubbed text, but not the turns of `session`."""
    indexes.refresh()
    words = query_words(text)
    query = model.embed(text, indexes.model) if words else None
    scope, keywords = indexes.scope(projects), indexes.keywords
    catalog = scope.catalog
    centre = scope.vectors.centre(query.background, BACKGROUND_WEIGHT) if query else None
    nothing = Findings(
        text=text, evidence=[], vector=query.vector if query else None, centre=centre, model=indexes.model
    )
    if not words or not catalog.size:
        return nothing
    memories = catalog.has(catalog.kind, Kind.MEMORY) & catalog.alive
    told = catalog.is_turn | catalog.has(catalog.kind, Kind.EPISODE)  # an episode counts as a turn
    turns = told & catalog.alive & (catalog.session != (session or 0))
    commits = catalog.has(catalog.type, ObservationType.COMMIT) & catalog.alive

    terms = [*words, *topical_terms(text)[:TERMS_WEIGHED]]
    counts = {term: keywords.frequency(term, projects) for term in dict.fromkeys(terms)} if keywords else {}
    idfs = {term: idf(max(count, 1), catalog.size + UNSEEN_RECORDS) for term, count in counts.items()}
    common = max(COMMON_RECORDS, COMMON_SHARE * catalog.size)
    weights = {term: idfs[term] for term in words if term in counts and counts[term] <= common}
    rarest = sorted((term for term in weights if counts[term]), key=counts.__getitem__)[:MAX_TERMS]
    found = []
    if keywords:
        found.append(keywords.holding(rarest, projects, NEAREST, only_memories=True))
        holding = keywords.holding(rarest, projects, 10 * NEAREST)
        found += [_among(catalog, wanted, holding)[:NEAREST] for wanted in (turns, commits)]
    if query:
        for wanted in filter(np.any, (memories, turns, commits)):
            found.append(scope.vectors.nearest(query.vector, NEAREST, catalog.among(wanted))[0])
    if not len(seqs := _among(catalog, memories | turns | commits, union(*found)[1:])):
        return nothing

    cosines = np.full(len(seqs), np.nan)
    if query and centre is not None:
        cosines = scope.vectors.similarities(query.vector, centre[None], seqs)[:, 0]
    held = keywords.terms_held(seqs.tolist(), rarest, projects) if keywords else {}
    asked = max(sum(weights.values()), 1e-9)
    coverage = np.array([sum(weights[term] for term in held.get(seq, ())) / asked for seq in seqs.tolist()])
    order = np.argsort(-(np.nan_to_num(cosines) + WORDS_WEIGHT * coverage))
    pools = ((memories, MEMORIES_KEPT), (turns, TURNS_KEPT), (commits, COMMITS_KEPT))
    rows = catalog.rows_of(seqs[order])
    kept = {int(seqs[at]): at for pool, count in pools for at in order[pool[rows]][:count]}
    evidence = [
        Evidence(
            record,
            [words[term] for term in held.get(record.seq, ())],
            float(coverage[at := kept[record.seq]]),
            None if np.isnan(cosines[at]) else float(cosines[at]),
        )
        for record in tracked_by_seq(db, kept)
    ]
    uncommon, rarities = (
        {term: words[term] for term in weights},
        {words[term]: weights[term] for term in weights},
    )
    return replace(nothing, evidence=evidence, uncommon=uncommon, rarities=rarities, terms=idfs)


def _among(catalog: Catalog, rows: Mask, seqs: Ints) -> Ints:
    return seqs[catalog.among(rows)(seqs)]
