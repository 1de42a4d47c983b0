"""The store in a form that can travel: exports, the shared file, and merging them into a home."""
