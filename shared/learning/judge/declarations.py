"""The words with which a person says outright that something is to last."""

import re
from functools import cache
from pathlib import Path

# Each line is a language, what the words mean, and their pattern. "Always" counts only in an order.
_TABLE = Path(__file__).with_name("declarations.tsv")
_CLAUSE_START = (
    r"(?:^|[,;:(] ?|[.!?] | [-—–] |\b(?:and|but|also|please|pls|just) "
    r"|\b(?<!\w )so |\bso (?!we |you ))"  # "add a check so we always ..." gives a task's purpose
)


def declares_it_lasts(sentence: str) -> bool:
    return bool(_pattern().search(sentence))


@cache
def _pattern() -> re.Pattern[str]:
    patterns = (line.split("\t")[2] for line in _TABLE.read_text(encoding="utf-8").splitlines())
    return re.compile("|".join(patterns).replace("{clause}", _CLAUSE_START), re.IGNORECASE)
