"""Opening other programs' files safely, within the stated limits."""
