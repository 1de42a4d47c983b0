"""Loading a model from the copy that is on this machine, and from the hub only if there is none."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ..network import bypass_proxies_if_loopback, name_socks_versions

Loaded = TypeVar("Loaded")

# Without one of these the libraries fall back on defaults, so a download that was cut short would load.
TRANSFORMER_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json")
SENTENCE_TRANSFORMER_FILES = ("modules.json", *TRANSFORMER_FILES)


def load_sentence_transformer(name: str, revision: str | None = None, **options: Any) -> Any:
    """Returns the model of that name or folder, at the given revision or the one that was downloaded."""
    prepare_hub()
    from sentence_transformers import SentenceTransformer

    def load(source: str, local: bool) -> Any:
        return SentenceTransformer(source, revision=revision, local_files_only=local, **options)

    return load_locally_first(name, SENTENCE_TRANSFORMER_FILES, load, revision)


def load_locally_first(
    name: str, files: Sequence[str], load: Callable[[str, bool], Loaded], revision: str | None = None
) -> Loaded:
    """Calls `load` with a folder or a name, and with whether it must do without the hub."""
    if Path(name).is_dir():
        return load(name, True)
    folder = downloaded_folder(name, revision)
    # A revision is known only of a model that was compiled, and so was whole.
    if folder and (revision or all(_is_settled(name, file) for file in files)):
        with suppress(OSError, TypeError, ValueError):  # its weights or a later module never arrived
            return load(str(folder), True)
    return load(name, False)


def downloaded_folder(name: str, revision: str | None = None) -> Path | None:
    """Returns the model's folder in the hub's cache. The folder's name is the revision."""
    found = (_cached(name, file, revision) for file in ("modules.json", "config.json"))
    return next((Path(each).parent for each in found if isinstance(each, str)), None)


def prepare_hub() -> None:
    """Fits the hub's library to the user's proxies. It must be called before that library's first request."""
    name_socks_versions()
    if mirror := urlsplit(os.environ.get("HF_ENDPOINT", "")).hostname:
        bypass_proxies_if_loopback(mirror)


def _is_settled(name: str, file: str) -> bool:
    """Tells whether the file was downloaded, or the hub has said that the model has none."""
    return _cached(name, file, None) is not None


def _cached(name: str, file: str, revision: str | None) -> object:
    from huggingface_hub import try_to_load_from_cache

    for repository in (name,) if "/" in name else (f"sentence-transformers/{name}", name):
        with suppress(ValueError):  # no repository can have that name
            if found := try_to_load_from_cache(repository, file, revision=revision):
                return found
    return None
