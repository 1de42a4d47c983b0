"""A compiled model in the cache folder: where it lies and what it is."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from ...config.settings import Settings

COMPILER_VERSION = 3  # raise it to have every model compiled again
GRAPH, WEIGHTS, TOKENIZER, MANIFEST = "model.onnx", "weights.bin", "tokenizer.json", "manifest.json"
REVISION = "revision.txt"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    name: str
    weights: str  # a digest, so that two models under one name are never mixed
    dimensions: int
    max_tokens: int
    query_prompt: str
    document_prompt: str
    precision: str
    least_cosine: float  # to the original's vectors
    cuda: bool  # whether torch saw a GPU when this was compiled


@dataclass(frozen=True, kw_only=True)
class CompiledModel:
    folder: Path
    manifest: Manifest
    query_prompt: str
    document_prompt: str

    @property
    def revision(self) -> str | None:
        """Returns the hub's revision that was compiled; another program may since have fetched a newer."""
        file = self.folder / REVISION
        return file.read_text() if file.exists() else None

    @property
    def identity(self) -> str:
        """Returns a name that is equal for two models exactly when their vectors are comparable."""
        digest = hashlib.sha256((self.manifest.weights + self.document_prompt).encode()).hexdigest()
        return f"{Path(self.manifest.name).name}@{digest[:12]}"


def model_source(name: str) -> str:
    """Returns what to load for a model's name: its absolute folder if it is one, or else the name."""
    local = Path(name).expanduser()
    return str(local) if local.is_absolute() else name


def model_folder(settings: Settings, name: str | None = None) -> Path:
    source = model_source(name or settings.model)
    files = sorted(Path(source).rglob("*")) if Path(source).is_absolute() else []
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files if path.is_file()]
    digest = hashlib.sha256(repr((COMPILER_VERSION, source, stamps)).encode()).hexdigest()
    readable = re.sub(r"[^\w.-]", "-", Path(source).name)[:60]
    return settings.cache_dir / "models" / f"{readable}-{digest[:12]}"


def compiled_model(settings: Settings) -> CompiledModel | None:
    folder = model_folder(settings)
    try:
        manifest = Manifest(**json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
    query, document = settings.query_prompt, settings.document_prompt
    return CompiledModel(
        folder=folder,
        manifest=manifest,
        query_prompt=manifest.query_prompt if query is None else query,
        document_prompt=manifest.document_prompt if document is None else document,
    )
