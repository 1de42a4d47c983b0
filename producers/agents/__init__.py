"""One package for each agent. contract.py says what it provides, and registry.py lists it."""
