"""One run of consolidation: the rules of `learning`, applied to the store."""
