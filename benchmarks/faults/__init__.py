"""The fault harness. `python -m benchmarks.faults` is its long form, and tests/system has the short one."""
