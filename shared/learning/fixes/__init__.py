"""What a session's commands teach: fixes for errors, and the routines of a project."""

from .errors import signatures
from .fix import Fix
from .pairing import fixes_in
from .purposes import purpose_of
from .remedies import same_fix
from .routines import Routine, routines_in
from .runs import failed

__all__ = ["Fix", "Routine", "failed", "fixes_in", "purpose_of", "routines_in", "same_fix", "signatures"]
