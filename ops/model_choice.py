"""Choosing the embedding model: when the multilingual one would do better, and switching to another."""

import os
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from ..config.home import Home, write_private
from ..config.membership import StackPart, role_of
from ..config.settings import ENGLISH_MODEL, MULTILINGUAL_MODEL, Settings, load_settings
from ..shared.embedding.compiling import CompilingFailed, run_compiler
from ..shared.embedding.model import compiled_model
from ..shared.model.errors import InvalidInput, Unavailable
from ..shared.store.database import open_database
from ..shared.store.reading.holdings import latest_own_words
from ..shared.text.languages import READ_CHARS, is_english
from .stack import lifecycle

SHORT_NAMES = {"english": ENGLISH_MODEL, "multilingual": MULTILINGUAL_MODEL}
TEXTS_READ = 1_000
# The multilingual model is offered from this share of the texts, and this many of them.
FOREIGN_SHARE, FOREIGN_TEXTS = 0.2, 5
MULTILINGUAL_COST = "It downloads 480 MB, and needs 3.5 GB of memory once and up to 800 MB more after that."


@dataclass(frozen=True)
class LanguageTally:
    """Of the latest prompts and notes, how many show a language, and how many one that is not English."""

    told: int
    foreign: int

    @property
    def finding(self) -> str:
        return (
            f"Of your latest prompts and notes, {self.foreign / self.told:.0%} are not in English, and the "
            "model reads only English. A question in one language misses a note in another."
        )


def reason_for_multilingual(home: Home, settings: Settings) -> LanguageTally | None:
    """Returns the tally of the store's languages, if it speaks for leaving the English model."""
    is_english_model = settings.model == ENGLISH_MODEL and not settings.embedding_url
    if not (is_english_model and role_of(home, settings).keeps_store and home.database.exists()):
        return None
    with closing(open_database(home.database)) as db:
        verdicts = [is_english(text) for text in latest_own_words(db, TEXTS_READ, READ_CHARS)]
    tally = LanguageTally(told=len(verdicts) - verdicts.count(None), foreign=verdicts.count(False))
    return tally if tally.foreign >= max(FOREIGN_TEXTS, FOREIGN_SHARE * tally.told) else None


def full_name(name: str) -> str:
    """Returns what the setting must hold for a short name, a folder or a name on the hub."""
    if not (name := name.strip()):
        raise InvalidInput(f"Name the model: {', '.join(SHORT_NAMES)}, or any sentence-transformers model.")
    folder = Path(name).expanduser()
    return SHORT_NAMES.get(name.lower()) or (str(folder.absolute()) if folder.is_dir() else name)


def switch_to(home: Home, model: str) -> bool:
    """Makes this the home's model, and tells whether the stack runs with it now.

    The model is fetched first, while the old one still serves, so that a failure changes nothing.
    """
    settings = load_settings(home)
    _refuse_switch(home, settings, model)
    wanted = settings.model_copy(update={"model": model})
    try:
        if not compiled_model(wanted):
            run_compiler(wanted, "embedding", model)
    except CompilingFailed as error:
        raise Unavailable(f"The model {model} cannot be had, so nothing was changed: {error}") from error
    _write_setting(home, model)
    if home.is_down():
        return False
    lifecycle.bring_up(home, wanted, renew=True)
    if role_of(home, wanted).keeps_store:
        _await_store(home, wanted)
    return True


def _refuse_switch(home: Home, settings: Settings, model: str) -> None:
    """Refuses a switch that would have no effect, or that another setting would spoil."""
    if {StackPart.STORE, StackPart.EMBED}.isdisjoint(role_of(home, settings).parts):
        raise InvalidInput(
            "The team's model is chosen where its store is kept. `afterword status` says where."
        )
    if os.environ.get("AFTERWORD_MODEL", "") not in ("", model):
        raise InvalidInput("AFTERWORD_MODEL is set, and would override the choice. Unset it first.")
    for name in ("embedding_url", "query_prompt", "document_prompt"):
        if getattr(settings, name) and model != settings.model:
            raise InvalidInput(
                f"`{name}` is set for the present model. Remove it from {home.settings_file} first, "
                "or change both there and run `afterword up`."
            )


def _write_setting(home: Home, model: str) -> None:
    """Sets the model in config.toml, and keeps the user's comments and any link to the file."""
    home.create()
    file = home.settings_file.resolve()
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")
    for key in [key for key in document if key.lower() == "model"] or ["model"]:
        document[key] = model
    write_private(file, tomlkit.dumps(document))


def _await_store(home: Home, settings: Settings) -> None:
    """Waits until every record is queued for the new model, or a `drain` might find nothing to do."""
    from ..shared.store.vectors import current_model  # here, since it loads numpy

    model, until = compiled_model(settings), time.monotonic() + settings.start_timeout
    with closing(open_database(home.database)) as db:
        while not model or current_model(db) != model.identity:
            if time.monotonic() > until:
                raise Unavailable(
                    "The model is set, but the stack has not taken it up. See `afterword status`."
                )
            time.sleep(0.1)
