"""Finding past sessions where the agents keep them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...shared.model.errors import InvalidInput
from ..agents.contract import DatabaseReader
from ..agents.registry import database_readers, transcript_readers
from ..reading.sqlite_files import in_short_queries, tables_in
from .markdown.finding import MARKDOWN_READERS, committed, project_folders
from .markdown.reading import MarkdownReader


@dataclass(frozen=True)
class PastSessions:
    """One agent's sessions in one of its usual places."""

    title: str
    folders: list[Path]  # where they are, or were looked for
    files: list[Path]
    count: int
    problem: str = ""  # why some could not be counted


def past_sessions() -> list[PastSessions]:
    """Returns what each usual place holds, which may be nothing."""
    found = []
    for reader in transcript_readers().values():
        folder, files = reader.usual_files()
        found.append(PastSessions(reader.title, [folder], files, len(files)))
    found += map(_in_databases, database_readers().values())
    projects = sorted(project_folders())
    return found + [_in_markdown(reader, projects) for reader in MARKDOWN_READERS]


def _in_databases(reader: type[DatabaseReader]) -> PastSessions:
    folder, files = reader.usual_files()
    counts, problem = {}, ""
    for file in files:
        try:
            with in_short_queries(file) as query:
                if not reader.recognises(tables_in(query)):
                    raise InvalidInput("its tables are not those of a known version")
                counts[file] = len(reader(file, query, lambda line, reason: None).sessions())
        except (InvalidInput, OSError) as error:
            problem = f"{file}: {error}"
    return PastSessions(reader.title, [folder], list(counts), sum(counts.values()), problem)


def _in_markdown(reader: type[MarkdownReader], projects: list[Path]) -> PastSessions:
    held = {file: project for project in projects for file in _readable(project, reader.usual_place)}
    foreign = committed(held)
    files = sorted(held.keys() - foreign)
    count = sum(reader.sessions_in(file) for file in files)
    problem = ""
    if foreign:
        folders = ", ".join(
            sorted({str(file if file.parent == held[file] else file.parent) for file in foreign})
        )
        problem = f"A committed {reader.title} history may be someone else's. Name it to import it: {folders}"
    return PastSessions(reader.title, sorted({held[file] for file in files}), files, count, problem)


def _readable(project: Path, pattern: str) -> Iterator[Path]:
    # Most folders have none, and asking so is quicker than a search.
    if os.path.exists(project / pattern.partition("/")[0]):
        yield from (file for file in project.glob(pattern) if file.is_file() and os.access(file, os.R_OK))
