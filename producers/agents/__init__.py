"""One file for each agent, behind `interface.Agent` and listed in ../adapters.py.

The hook imports these when it spools, so they need only the standard library.
"""
