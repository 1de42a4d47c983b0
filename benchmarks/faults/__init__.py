"""The fault harness. `python -m benchmarks.faults` is its long form, and tests/faults has the short one."""
