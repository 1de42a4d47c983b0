"""Choosing what to put into an agent's context, and learning whether it helped."""
