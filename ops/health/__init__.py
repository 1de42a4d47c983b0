"""Telling whether the stack works: `status`, `doctor` and the metrics."""
