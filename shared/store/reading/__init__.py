"""The queries behind the views and behind serving. None of them changes the store."""

from typing import TypeVar

from ...protocol.messages import validated
from ..database import Database

Selected = TypeVar("Selected")


def select(db: Database, kind: type[Selected], query: str, *parameters: object) -> list[Selected]:
    """Returns a query's rows as dataclasses, whose fields are named like its columns."""
    return [validated(kind, dict(row)) for row in db.execute(query, parameters)]
