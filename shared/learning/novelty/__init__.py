"""How a new statement stands to an older memory."""

from .pair import Relation
from .relation import RESTATEMENT, relate, takes_back
from .topics import topic_words

__all__ = ["RESTATEMENT", "Relation", "relate", "takes_back", "topic_words"]
