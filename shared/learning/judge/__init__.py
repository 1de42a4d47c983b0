"""Deciding which sentences are worth keeping.

The client library imports this, so the judges, which need numpy, stay in their own modules:
`trained`, `prototypes` and `second_opinion`. `extraction` applies one to whole turns.
"""

from .verdict import KINDS, THRESHOLDS, Judge, Statement, Verdict

__all__ = ["KINDS", "THRESHOLDS", "Judge", "Statement", "Verdict"]
