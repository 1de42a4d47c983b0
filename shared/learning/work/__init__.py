"""What a session was for, how it ended and what it left open, from its observations alone."""

from .checks import FailingCheck
from .summing_up import Effort, Work, work_in

__all__ = ["Effort", "FailingCheck", "Work", "work_in"]
