"""The two indexes, and ranking over them."""
