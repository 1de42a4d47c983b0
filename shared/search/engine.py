"""Answering a search from both indexes. A missing one degrades the answer and never fails it."""

from collections import defaultdict
from collections.abc import Callable

from ...config.home import Home
from ...config.settings import Settings
from ..analysis import query_terms
from ..embedding.encoders import OnnxEncoder
from ..embedding.model import Model, compiled_model
from ..records import Hit
from ..store.database import Database, get_meta, scalar
from ..store.records import records_by_seq
from ..store.vectors import current_model
from .keyword_reader import KeywordReader
from .keyword_schema import GENERATION_KEY, is_damage
from .request import SearchRequest
from .vector_reader import VectorReader


class SearchEngine:
    def __init__(
        self, home: Home, settings: Settings, db: Database, on_damage: Callable[[str], None]
    ) -> None:
        self._home, self._settings, self._db, self._on_damage = home, settings, db, on_damage
        self._model: tuple[Model, OnnxEncoder] | None = None
        self._vectors: dict[tuple[int, ...], VectorReader] = {}

    def warm_up(self) -> None:
        if not self._model and (model := compiled_model(self._settings)):
            self._model = model, OnnxEncoder(model, 1)

    def search(self, request: SearchRequest, projects: list[int]) -> list[Hit]:
        self.warm_up()
        depth = max(200, request.limit * 10)
        scores: defaultdict[int, float] = defaultdict(float)
        if request.mode != "vector" and (generation := get_meta(self._db, GENERATION_KEY)):
            total = sum(
                scalar(self._db, "SELECT count(*) FROM records WHERE project = ?", p) for p in projects
            )
            try:
                keywords = KeywordReader(self._home.keyword_index / generation)
                seqs, found = keywords.search(query_terms(request.query), projects, total, depth)
                for seq, score in zip(seqs.tolist(), found.tolist(), strict=True):
                    scores[seq] += score / found[0]
            except BaseException as error:
                if not is_damage(error):
                    raise
                self._on_damage(str(error))
        if request.mode != "keyword" and self._model and self._model[0].identity == current_model(self._db):
            new = VectorReader(self._home.vector_index, projects, self._on_damage)
            vectors = self._vectors.setdefault(tuple(projects), new)
            vectors.refresh(self._db)
            query = self._model[1].encode([self._model[0].query_prompt + request.query])[0]
            seqs, found = vectors.nearest(query, depth, None)
            for seq, score in zip(seqs.tolist(), found.tolist(), strict=True):
                scores[seq] += 2 * score
        records = records_by_seq(self._db, scores)
        hits: dict[object, Hit] = {}
        for seq in sorted(records, key=lambda each: -scores[each]):
            group = (request.by == "session" and records[seq].session) or seq
            hits.setdefault(group, Hit(**vars(records[seq]), score=float(scores[seq])))
        return list(hits.values())[: request.limit]
