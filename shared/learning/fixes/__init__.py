"""What a session's commands teach: fixes for errors, and the routines of a project."""

from .diffs import is_edit
from .fix import Fix
from .pairing import fixes_in
from .purposes import purpose_of
from .routines import Routine, prevailing, routines_in
from .runs import failed
from .sameness import same_fix
from .symptoms import signatures

__all__ = [
    "Fix",
    "Routine",
    "failed",
    "fixes_in",
    "is_edit",
    "prevailing",
    "purpose_of",
    "routines_in",
    "same_fix",
    "signatures",
]
