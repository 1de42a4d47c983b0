"""The keyword index, which tantivy holds."""
