"""Choosing and building the judge of what is worth remembering."""

from collections.abc import Callable

from ...config.settings import Settings
from ..embedding.embedder import Embedder
from .chat.endpoint import ChatEndpoint
from .judge import Judge
from .judge.prototypes import prototype_judge
from .judge.second_opinion import SecondOpinion
from .judge.trained import is_fitted, trained_judge, wording_judge


def configured_judge(
    settings: Settings, embedder: Embedder | None, on_failure: Callable[[str], None], *, may_fit: bool
) -> Judge:
    """Returns the judge that the settings ask for.

    Wording alone decides while there is no model, or no classifier for it and no time to fit one.
    """
    judge: Judge
    if embedder and settings.judge == "prototypes":
        memorable, throwaway = settings.judge_memorable, settings.judge_throwaway
        judge = prototype_judge(embedder.documents, memorable, throwaway, settings.judge_prototype_threshold)
    elif embedder and (may_fit or is_fitted(embedder.identity, settings.cache_dir)):
        judge = trained_judge(embedder.documents, embedder.identity, settings.cache_dir)
    else:
        judge = wording_judge()
    if not settings.judge_url:
        return judge
    chat = ChatEndpoint.of(settings)
    return SecondOpinion(local=judge, chat=chat, timeout=settings.judge_timeout, on_failure=on_failure)
