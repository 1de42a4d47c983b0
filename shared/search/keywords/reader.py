"""Reading the keyword index. Queries are built from terms, so no text is ever read as query syntax."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tantivy import Occur, Query

from ...embedding.encoders import Vectors
from ...text.analysis import near_misses
from ..vectors.segments import Ints
from .files import Stamps, file_stamps
from .schema import ENTITIES, MEMORY, SEQ, TERMS, open_index, scoped

Scored = tuple[Ints, Vectors]  # records and their scores

MAX_TERMS = 24  # of a long query, the rarest
GUESS_TRUST = 0.6  # of a term that stands in for a misspelt or partial one
_GUESSED_TERMS = 3  # in one query
_GUESSES = 4  # for one term
_SHORT_QUERY_TERMS = 3


def idf(matching: float, total: float) -> float:
    """Returns Robertson and Zaragoza's weight, in the form that Lucene and tantivy use."""
    return math.log(1 + (max(total, matching) - matching + 0.5) / (matching + 0.5))


def _stems_of(fragment: str) -> list[str]:
    """Returns a fragment's beginnings, since it may reach past the end of the stem that was indexed."""
    return [fragment[:end] for end in range(max(4, len(fragment) - 4), len(fragment)) if fragment.isalpha()]


@dataclass(frozen=True)
class Term:
    """One term of a query, weighted as if the searched projects were all there is."""

    weight: float
    matching: int  # how many records have it
    query: Query | None  # None if nothing has it, or anything like it
    trust: float = 1


class KeywordReader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index = open_index(folder)
        self._schema = self._index.schema
        self._searcher = self._index.searcher()
        self._stamps: Stamps = {}

    def files_changed(self) -> bool:
        """Tells whether a file was written to since the last call, which only damage does."""
        before, self._stamps = self._stamps, file_stamps(self.folder)
        return any(before.get(name, stamp) != stamp for name, stamp in self._stamps.items())

    def refresh(self) -> None:
        self._index.reload()
        self._searcher = self._index.searcher()

    def look_up(self, words: Mapping[str, str], projects: list[int], records: int) -> list[Term]:
        """Weighs a query's terms. `words` maps each to its spelling, which corrections start from."""
        terms, guessed = [], 0
        for term, spelling in words.items():
            found, trust = self._counts([term], projects), 1.0
            if not found and len(spelling) >= 3 and (guessed := guessed + 1) <= _GUESSED_TERMS:
                found, trust = self._guesses(spelling, projects, len(words)), GUESS_TRUST
            if found:
                weight = idf(sum(found.values()), records)
                query = self._any_of(found, weight * trust)
                terms.append(Term(weight, sum(found.values()), query, trust))
            elif len(words) <= _SHORT_QUERY_TERMS and len(spelling) >= 4 and spelling.isalnum():
                terms.append(self._inside_others(spelling, projects, records))
            else:
                terms.append(Term(idf(0, records), 0, None))
        known = sorted((term for term in terms if term.query), key=lambda term: -term.weight * term.trust)
        return known[:MAX_TERMS] + [term for term in terms if not term.query][:MAX_TERMS]

    def best(self, terms: Iterable[Term], count: int) -> Scored:
        """Returns the best records by BM25."""
        return self._top([term.query for term in terms if term.query], count)

    def frequency(self, term: str, projects: list[int]) -> int:
        return sum(self._counts([term], projects).values())

    def holding(
        self, terms: list[str], projects: list[int], count: int, *, only_memories: bool = False
    ) -> Ints:
        """Returns the best records by BM25, or the best memories however many observations outrank them."""
        queries = [Query.term_query(self._schema, TERMS, t, "freq") for t in self._counts(terms, projects)]
        if only_memories and queries:
            any_term = Query.boolean_query([(Occur.Should, query) for query in queries])
            is_memory = self._having(MEMORY, True)
            queries = [Query.boolean_query([(Occur.Must, any_term), (Occur.Must, is_memory)])]
        return self._top(queries, count)[0]

    def terms_held(self, seqs: list[int], terms: list[str], projects: list[int]) -> dict[int, list[str]]:
        """Returns each record's terms. Each term scores a bit, and a float holds MAX_TERMS bits exactly."""
        clauses = [(Occur.Must, Query.const_score_query(Query.term_set_query(self._schema, SEQ, seqs), 0))]
        for bit, term in enumerate(terms):
            for indexed in self._counts([term], projects):
                query = self._having(TERMS, indexed)
                clauses.append((Occur.Should, Query.const_score_query(query, 2**bit)))
        found, scores = self._top([Query.boolean_query(clauses)], len(seqs))
        return {
            seq: [term for bit, term in enumerate(terms) if int(bits) >> bit & 1]
            for seq, bits in zip(found.tolist(), scores.tolist(), strict=True)
        }

    def entities_of(self, seqs: list[int]) -> dict[int, list[str]]:
        query = Query.term_set_query(self._schema, SEQ, seqs)
        addresses = [address for _, address in self._searcher.search(query, len(seqs), count=False).hits]
        found = zip(self._searcher.fast_field_values(SEQ, addresses), addresses, strict=True)
        return {
            int(seq or 0): [entity.partition(":")[2] for entity in self._searcher.doc(at).get_all(ENTITIES)]
            for seq, at in found
        }

    def degree(self, entity: str, projects: list[int]) -> int:
        return sum(self._searcher.doc_freq(ENTITIES, scoped(project, entity)) for project in projects)

    def mentioning(self, weights: Mapping[str, float], projects: list[int], count: int) -> Scored:
        """Returns the records with the most weight of these entities."""
        queries = [
            Query.const_score_query(self._having(ENTITIES, scoped(p, entity)), weight)
            for entity, weight in weights.items()
            for p in projects
            if self._searcher.doc_freq(ENTITIES, scoped(p, entity))
        ]
        return self._top(queries, count)

    def mentioning_first_memories(self, entity: str, projects: list[int], count: int) -> Ints:
        mentions = Query.term_set_query(self._schema, ENTITIES, [scoped(each, entity) for each in projects])
        is_memory = self._having(MEMORY, True)
        return self._top([Query.boolean_query([(Occur.Must, mentions), (Occur.Should, is_memory)])], count)[0]

    def _having(self, field: str, value: str | bool) -> Query:
        return Query.term_query(self._schema, field, value, "basic")

    def _top(self, queries: list[Query], count: int) -> Scored:
        if not queries or count < 1:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        query = queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, q) for q in queries])
        hits = self._searcher.search(query, min(count, self._searcher.num_docs + 1), count=False).hits
        seqs = self._searcher.fast_field_values(SEQ, [address for _, address in hits])
        return np.array(seqs, np.int64), np.array([score for score, _ in hits], np.float32)

    def _counts(self, terms: Iterable[str], projects: list[int]) -> dict[str, int]:
        every = (scoped(project, term) for term in terms for project in projects)
        return {term: count for term in every if (count := self._searcher.doc_freq(TERMS, term))}

    def _guesses(self, spelling: str, projects: list[int], query_terms: int) -> dict[str, int]:
        """Returns the commonest terms that are one slip away or, failing that, begin this way."""
        found = self._counts(near_misses(spelling), projects)
        if not found and len(spelling) >= (3 if query_terms <= _SHORT_QUERY_TERMS else 5):
            for project in projects:
                found |= self._searcher.terms_with_prefix(TERMS, scoped(project, spelling), limit=_GUESSES)
        return dict(sorted(found.items(), key=lambda each: -each[1])[:_GUESSES])

    def _inside_others(self, fragment: str, projects: list[int], records: int) -> Term:
        """Finds a fragment inside other terms. That scans the vocabulary, so it is kept for short queries."""
        endings = "|".join([f"{fragment[:40]}.*", *_stems_of(fragment[:40])])
        pattern = f"({'|'.join(map(str, projects))}):.*({endings})"
        query = Query.regex_query(self._schema, TERMS, pattern)
        matching = len(self._searcher.search(query, 100, count=False).hits)
        weight = idf(matching, records)
        scored = Query.const_score_query(query, weight * GUESS_TRUST) if matching else None
        return Term(weight, matching, scored, GUESS_TRUST)

    def _any_of(self, counts: dict[str, int], weight: float) -> Query:
        """Returns a query for any of these terms, with this weight: tantivy's own counts every project."""
        total = self._searcher.num_docs
        queries = [
            Query.boost_query(Query.term_query(self._schema, TERMS, term, "freq"), weight / idf(count, total))
            for term, count in counts.items()
        ]
        return queries[0] if len(queries) == 1 else Query.disjunction_max_query(queries)
