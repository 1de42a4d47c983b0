"""How a new statement stands to an older memory."""

from .announcements import announces_change, change_to, names_a_value
from .pair import Relation
from .permissions import only_waives, permission_in
from .relation import EXCEPTION, RESTATEMENT, may_mean_others, relate, says_alike, takes_back
from .retractions import Refers, TypedRetraction, coverage, only_retracts, retraction_in
from .topics import topic_words

__all__ = [
    "EXCEPTION",
    "RESTATEMENT",
    "Refers",
    "Relation",
    "TypedRetraction",
    "announces_change",
    "change_to",
    "coverage",
    "may_mean_others",
    "names_a_value",
    "only_retracts",
    "only_waives",
    "permission_in",
    "relate",
    "retraction_in",
    "says_alike",
    "takes_back",
    "topic_words",
]
