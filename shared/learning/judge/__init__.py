"""Deciding which sentences are worth keeping.

The client library imports this, so the judges, which need numpy, stay in their own modules:
`trained`, `prototypes` and `second_opinion`. `grading` applies the `detector` to a person's turns, and
`extraction` a judge to any text and to an agent's replies.
"""

from .verdict import THRESHOLDS, Ground, Judge, Statement

__all__ = ["THRESHOLDS", "Ground", "Judge", "Statement"]
