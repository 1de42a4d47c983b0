"""Which records of a catalog a search may return."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..protocol.search import Filters
from ..store.database import IN_LIST, Database, first_column
from ..store.sessions import sessions_named
from ..text.entities import file_entity
from .catalog import Catalog, Mask
from .keywords.reader import KeywordReader


def allowed_rows(filters: Filters, catalog: Catalog, db: Database, keywords: KeywordReader | None) -> Mask:
    allowed = catalog.alive.copy()
    if filters.since is not None:
        allowed &= catalog.time >= filters.since
    if filters.until is not None:
        allowed &= catalog.time < filters.until
    if filters.kinds:
        allowed &= catalog.has(catalog.kind, *filters.kinds) | catalog.has(catalog.type, *filters.kinds)
    if filters.outcome:
        allowed &= catalog.has(catalog.outcome, filters.outcome)
    if filters.agent:
        sessions = first_column(db, "SELECT id FROM sessions WHERE agent = ? COLLATE NOCASE", filters.agent)
        allowed &= np.isin(catalog.session, sessions)
    if filters.session:
        allowed &= np.isin(catalog.session, sessions_named(db, filters.session, catalog.projects))
    if filters.file:
        allowed &= np.isin(catalog.seq, _naming_file(filters.file, catalog, db, keywords))
    if filters.where:
        rows = db.execute("SELECT seq, metadata FROM records WHERE metadata != '{}'")
        passing = [seq for seq, metadata in rows if matches(json.loads(metadata), filters.where)]
        allowed &= np.isin(catalog.seq, passing)
    if filters.without:
        seqs = first_column(db, f"SELECT seq FROM records WHERE id {IN_LIST}", json.dumps(filters.without))
        allowed &= ~np.isin(catalog.seq, seqs)
    return allowed


def matches(metadata: dict[str, Any], where: Mapping[str, Any]) -> bool:
    """Tests metadata: a dotted key looks inside objects, a list matches by any element, and "3" is 3."""
    for key, wanted in where.items():
        found: Any = metadata
        for step in [key] if key in metadata else key.split("."):
            if not isinstance(found, dict) or step not in found:
                return False
            found = found[step]
        if _spelled(wanted) not in map(_spelled, found if isinstance(found, list) else [found]):
            return False
    return True


def same_file(one: str, other: str) -> bool:
    """Tells whether one path is the end of the other, since they may be given from different folders."""
    one, other = (
        "/" + path.replace("\\", "/").removeprefix("./").strip("/").lower() for path in (one, other)
    )
    return one.endswith(other) or other.endswith(one)


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _naming_file(path: str, catalog: Catalog, db: Database, keywords: KeywordReader | None) -> list[int]:
    likely = catalog.seq
    if keywords:
        likely = keywords.mentioning({file_entity(path): 1}, catalog.projects, catalog.size)[0]
    rows = db.execute(f"SELECT seq, files FROM records WHERE seq {IN_LIST}", (json.dumps(likely.tolist()),))
    return [seq for seq, files in rows if any(same_file(path, each) for each in json.loads(files))]
