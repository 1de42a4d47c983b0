"""Starting, stopping and inspecting the stack, and wiring agents to it."""
