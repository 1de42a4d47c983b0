"""The vector index, which FAISS holds."""
