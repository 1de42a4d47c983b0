"""The processes of the stack, each a thin shell around rules in `shared`."""
