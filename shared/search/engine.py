"""Answering a search. A missing source degrades the answer and never fails it."""

from collections.abc import Callable

from ...config.settings import Settings
from ..model.errors import AfterwordError
from ..model.records import Hit
from ..protocol.search import Search
from ..scrub import MARKER
from ..store.database import Database
from ..store.records import records_by_seq
from ..text.analysis import query_terms
from ..text.periods import period_in
from . import graph
from .evidence import Findings
from .filtering import allowed_rows
from .indexes import Indexes
from .nearest import gather_evidence
from .query_model import QueryModel
from .ranking.choosing import POOL, choose
from .ranking.modes import rank
from .ranking.ranker import Ranker
from .sources import Sources

DEPTH = 100  # candidates from each source, unless that gives too few hits


class SearchEngine:
    """Searches the indexes. Every method is called inside a read transaction."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        indexes: Indexes,
        model: QueryModel,
        scrub: Callable[[str], str],
    ) -> None:
        self._db, self._settings, self._scrub = db, settings, scrub
        self.indexes, self.model = indexes, model
        self.ranker = Ranker.load()

    def warm_up(self, projects: list[int] | None = None) -> None:
        """Loads what the next search of these projects would have to wait for."""
        self.indexes.refresh()
        if projects:
            self.indexes.scope(projects)
        self.model.load(self.indexes.model)

    def search(self, request: Search, projects: list[int]) -> list[Hit]:
        self.indexes.refresh()
        try:
            return self._search(request, projects)
        except AfterwordError:
            raise
        except BaseException as error:
            self.indexes.lose_keywords(error)
            return self._search(request, projects)

    def evidence(self, projects: list[int], session: int | None, scrubbed_text: str) -> Findings:
        try:
            return gather_evidence(self._db, self.indexes, self.model, projects, session, scrubbed_text)
        except BaseException as error:
            self.indexes.lose_keywords(error)
            return gather_evidence(self._db, self.indexes, self.model, projects, session, scrubbed_text)

    def related(self, seq: int, projects: list[int], limit: int) -> list[Hit]:
        """Returns the record's neighbours in the graph."""
        self.indexes.refresh()
        scores = self.linked(seq, projects, limit + 1)
        records = records_by_seq(self._db, seqs := list(scores)[: limit + 1])
        return [Hit(**vars(records[each]), score=scores[each]) for each in seqs if each in records][:limit]

    def linked(self, seq: int, projects: list[int], count: int) -> dict[int, float]:
        """Returns the scores of the record's neighbours in the graph, by `seq` and best first."""
        if not (keywords := self.indexes.keywords):
            return {}
        seqs, scores = graph.linked_to([seq], [seq], keywords, self._db, projects, count)
        return dict(zip(seqs.tolist(), scores.tolist(), strict=True))

    def sources(self, request: Search, projects: list[int]) -> Sources:
        scope, keywords = self.indexes.scope(projects), self.indexes.keywords
        catalog = scope.catalog
        # Scrubbed as the records were, so that it finds them, and no secret reaches an endpoint.
        query = MARKER.sub(r"redacted \1", self._scrub(request.query))
        period = period_in(query[:500], request.as_of) if request.mode == "hybrid" else None
        words = query_terms(query)
        embeds = bool(words and request.mode != "keyword" and scope.vectors.segments)
        if period and period.words != query.strip():
            # "Yesterday" is when it happened, not a word in it. So is a date, if nothing else is asked.
            others = query_terms(query.replace(period.words, " "), or_stop_words=False)
            words = others if period.relative or not others else words
            # With no topic, nearness in meaning is noise, unless the period offers nothing.
            embeds = embeds and (bool(others) or not (catalog.during(period) & ~catalog.is_action).any())
        return Sources(
            query=query,
            period=period,
            db=self._db,
            catalog=catalog,
            allowed=allowed_rows(request.filters, catalog, self._db, keywords) if request.filters else None,
            originals_only=request.by == "session" and not request.filters.kinds,
            keywords=keywords,
            terms=keywords.look_up(words, projects, catalog.size)
            if keywords and request.mode != "vector"
            else [],
            vectors=scope.vectors,
            query_vector=self.model.embed(query, self.indexes.model) if embeds else None,
        )

    def _search(self, request: Search, projects: list[int]) -> list[Hit]:
        if not request.query.strip() and not request.filters:
            return []
        sources = self.sources(request, projects)
        depth, candidates = max(DEPTH, POOL * request.limit), -1
        while True:
            ranking = rank(request, sources, depth, self.ranker, self._settings)
            hits = choose(request, sources, ranking, self._settings, self.model)
            exhausted = len(ranking.rows) == candidates or depth >= sources.catalog.size
            if len(hits) == request.limit or exhausted or request.min_relevance:
                return hits
            depth, candidates = depth * 8, len(ranking.rows)
