"""What a session was for, how it ended and what it left open, from its observations alone."""

from .checks import FailingCheck
from .constraints import constraints_in
from .goals import AGREED
from .settling import Sequel, still_open
from .summing_up import Effort, Work, work_as_one, work_in
from .turns import HANDED_PLANS, INQUIRY_CALLS

__all__ = [
    "AGREED",
    "HANDED_PLANS",
    "INQUIRY_CALLS",
    "Effort",
    "FailingCheck",
    "Sequel",
    "Work",
    "constraints_in",
    "still_open",
    "work_as_one",
    "work_in",
]
