"""How a new statement stands to an older memory."""

from .relation import RESTATEMENT, Relation, relate
from .topics import topic_words

__all__ = ["RESTATEMENT", "Relation", "relate", "topic_words"]
