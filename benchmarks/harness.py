"""What the benchmarks share: a real stack in a home of its own, data sets, and a cache of vectors."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs

from afterword.config.home import Home
from afterword.config.settings import current_home
from afterword.ops.stack.processes import stack_processes
from afterword.shared.store.database import open_database

DEFAULT_WORK = platformdirs.user_cache_path("afterword") / "benchmarks"
_CACHE_TABLE = """CREATE TABLE IF NOT EXISTS cache.embeddings
    (model TEXT, hash BLOB, vector BLOB, PRIMARY KEY (model, hash))"""


@dataclass(frozen=True)
class Question:
    project: str
    query: str
    gold: frozenset[str]
    by: str  # "session" if the gold is sessions, "record" if it is refs
    asked_at: str | None


def questions(data_set: Path) -> list[Question]:
    lines = (data_set / "queries.jsonl").read_text(encoding="utf-8-sig").splitlines()
    return [
        Question(
            row["project"],
            row["query"],
            frozenset(row.get("gold_refs") or row["gold_sessions"]),
            "record" if row.get("gold_refs") else "session",
            row.get("asked_at"),
        )
        for row in map(json.loads, filter(str.strip, lines))
    ]


def corpus(data_set: Path) -> dict[str, Path]:
    """Each entry of corpus/ is one project, named by its stem."""
    return {entry.name.partition(".")[0]: entry for entry in sorted((data_set / "corpus").iterdir())}


def afterword(*arguments: object) -> str:
    command = [sys.executable, "-c", "from afterword.client.cli import main; main()", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def use_home(root: Path) -> Home:
    os.environ["AFTERWORD_HOME"] = str(root)
    os.environ["AFTERWORD_CONSOLIDATE_MINUTES"] = "1e9"  # a kept store changes only when asked to
    os.environ.pop("AFTERWORD_PROJECT", None)
    home = current_home()
    home.create()
    return home


@contextmanager
def running(root: Path) -> Iterator[Home]:
    home = use_home(root)
    try:
        afterword("up")  # if it fails, it may have started some of the stack
        yield home
    finally:
        use_home(root)
        afterword("down")


@contextmanager
def running_with_cache(root: Path, work: Path) -> Iterator[Home]:
    """No piece is embedded twice, in this run or another."""
    home = use_home(root)
    restore = "INSERT OR IGNORE INTO main.embeddings (model, hash, vector) SELECT * FROM cache.embeddings"
    keep = "INSERT OR IGNORE INTO cache.embeddings SELECT model, hash, vector FROM main.embeddings"
    _copy_vectors(home, work, restore)
    with running(root):
        try:
            yield home
        finally:
            _copy_vectors(home, work, keep)


def load(root: Path, sources: Sequence[tuple[str, Path]], work: Path) -> None:
    """Imports each path into its project through the real pipeline, once."""
    home, done = use_home(root), root / "loaded"
    if done.exists():
        return
    with running_with_cache(root, work):
        for project, path in sources:
            afterword("import", path, "--project", project)
        afterword("drain")
    with closing(open_database(home.database)) as db:
        db.executescript("DELETE FROM embeddings WHERE id NOT IN (SELECT embedding FROM pieces); VACUUM")
    done.touch()


def percentiles(seconds: Sequence[float]) -> tuple[float, float]:
    """The median and the 95th percentile, in milliseconds."""
    median, p95 = np.percentile(seconds, (50, 95)) * 1000
    return float(median), float(p95)


def stack_cpu_seconds(home: Home) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in stack_processes(home))


def stack_megabytes(home: Home) -> float:
    """PSS, which counts a shared page once. Linux only."""
    return sum(each.memory_full_info().pss for each in stack_processes(home)) / 1e6


def _copy_vectors(home: Home, work: Path, statement: str) -> None:
    with closing(open_database(home.database)) as db:
        db.execute("ATTACH ? AS cache", (str(work / "vectors.db"),))
        db.executescript(f"{_CACHE_TABLE}; {statement}")
