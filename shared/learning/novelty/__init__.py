"""How a new statement stands to an older memory."""

from .pair import Relation
from .relation import RESTATEMENT, relate
from .topics import topic_words

__all__ = ["RESTATEMENT", "Relation", "relate", "topic_words"]
