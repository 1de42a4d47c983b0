"""Deciding which sentences are worth keeping.

The client library imports this, so the judges, which need numpy, stay in their own modules:
`trained`, `prototypes` and `second_opinion`. `extraction` applies one to whole turns.
"""

from .verdict import THRESHOLDS, Judge, Statement

__all__ = ["THRESHOLDS", "Judge", "Statement"]
