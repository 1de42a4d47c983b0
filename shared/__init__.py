"""Records, rules and storage that every part uses."""
