"""Reading a checkout's commits, for an import or in the background."""
