"""The query worker, which answers hooks and clients."""
