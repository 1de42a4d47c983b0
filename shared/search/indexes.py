"""The indexes as a reader has them: opened on demand, and kept in step with the store."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ...config.home import Home
from ..store.database import Database, get_meta, scalar
from ..store.vectors import current_model
from .catalog import Catalog
from .keywords.reader import KeywordReader
from .keywords.schema import FORMAT, GENERATION_KEY, is_damage
from .prompts import Prompts
from .vectors.reader import VectorReader

SCOPES_KEPT = 8
LOOK_SECONDS = 2  # between two looks at the keyword index's files


@dataclass
class Scope:
    """The catalog and the vectors of the projects that one search sees."""

    catalog: Catalog
    vectors: VectorReader
    version: int | None = None


class Indexes:
    def __init__(self, home: Home, db: Database, on_damage: Callable[[str], None]) -> None:
        self._home, self._db, self._on_damage = home, db, on_damage
        self._scopes: dict[tuple[int, ...], Scope] = {}  # the last used is last
        self._prompts: Prompts | None = None  # of the project whose sessions were last filtered
        self._version: int | None = None
        self._looked_at = 0.0
        self.keywords: KeywordReader | None = None
        self.model: str | None = None

    def refresh(self) -> None:
        """Follows the store, which costs one pragma while nothing is written. It needs a read transaction."""
        version = scalar(self._db, "PRAGMA data_version")
        if look := time.monotonic() - self._looked_at >= LOOK_SECONDS:
            self._looked_at = time.monotonic()
        try:
            # If the writer finds an index sound that was lost here, no write follows.
            if version != self._version or (look and not self.keywords):
                self._version, self.model = version, current_model(self._db)
                self._reload_keywords()
            if look and self.keywords and self.keywords.files_changed():
                self._on_damage("a file of the keyword index has changed")
        except BaseException as error:
            self.lose_keywords(error)

    def _reload_keywords(self) -> None:
        generation = get_meta(self._db, GENERATION_KEY) or ""
        if self.keywords and self.keywords.folder.name == generation:
            self.keywords.refresh()
        else:
            usable = generation.startswith(f"{FORMAT}-")
            self.keywords = KeywordReader(self._home.keyword_index / generation) if usable else None

    def lose_keywords(self, error: BaseException) -> None:
        """Goes on without the keyword index if `error` shows it damaged; raises any other error."""
        if not is_damage(error):
            raise error
        self.keywords = None
        self._on_damage(str(error))

    def forget_scopes(self) -> None:
        self._scopes.clear()
        self._prompts = None

    def prompts(self, project: int) -> Prompts:
        if not self._prompts or self._prompts.project != project:
            self._prompts = Prompts(project)
        self._prompts.refresh(self._db)
        return self._prompts

    def scope(self, projects: list[int]) -> Scope:
        key = tuple(projects)
        scope = self._scopes.pop(key, None) or Scope(
            Catalog(projects), VectorReader(self._home.vector_index, projects, self._on_damage)
        )
        if scope.version != self._version:
            scope.catalog.refresh(self._db)
            scope.vectors.refresh(self._db)
            scope.version = self._version
        self._scopes[key] = scope
        if len(self._scopes) > SCOPES_KEPT:
            del self._scopes[next(iter(self._scopes))]
        return scope
