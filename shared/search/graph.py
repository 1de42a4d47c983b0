"""The graph: records are linked by the entities that they mention, and failures by their fixes."""

import math
from collections import defaultdict

import numpy as np

from ..store.database import Database
from ..store.timeline import fix_links
from ..text.compress import files_named
from ..text.entities import entities_in
from .keywords.reader import KeywordReader, Scored, idf

HUB_DEGREE = 2_000  # an entity that so many records mention links nothing
FIX_WEIGHT = 0.5
_FOLLOWED_ENTITIES = 24


def named_in(query: str, keywords: KeywordReader, projects: list[int], records: int, count: int) -> Scored:
    """Returns the records that mention the entities which the query names."""
    entities = entities_in(query, files_named(query[:3_000], None))
    weights = {entity: idf(keywords.degree(entity, projects), records) for entity in entities}
    return keywords.mentioning(weights, projects, count)


def linked_to(
    seeds: list[int],
    failures: list[int],
    keywords: KeywordReader,
    db: Database,
    projects: list[int],
    count: int,
) -> Scored:
    """Returns the records one step from the seeds. An edge is divided by the roots of its ends' degrees.

    A seed scores only by what it shares with other seeds. `failures` are the seeds whose fixes are followed.
    """
    entities = keywords.entities_of(seeds) if seeds else {}
    degrees = {entity: keywords.degree(entity, projects) for each in entities.values() for entity in each}
    useful = sorted((e for e, degree in degrees.items() if 1 < degree < HUB_DEGREE), key=degrees.__getitem__)
    weights: defaultdict[str, float] = defaultdict(float)
    own: defaultdict[int, float] = defaultdict(float)
    followed = set(useful[:_FOLLOWED_ENTITIES])
    for seed, mentioned in entities.items():
        for entity in followed.intersection(mentioned):
            edge = 1 / math.sqrt(degrees[entity] * len(mentioned))
            weights[entity] += edge
            own[seed] += edge
    seqs, found = keywords.mentioning(weights, projects, count)
    scores = defaultdict(float, zip(seqs.tolist(), found.tolist(), strict=True))
    for seed in own.keys() & scores.keys():
        scores[seed] -= own[seed]
    for failure in failures:
        for seq in fix_links(db, failure):
            scores[seq] += FIX_WEIGHT
    best = sorted((seq for seq in scores if scores[seq] > 1e-4), key=lambda seq: (-scores[seq], -seq))
    return np.array(best, np.int64), np.array([scores[seq] for seq in best], np.float32)
