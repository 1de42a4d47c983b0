"""Starting and stopping the stack."""
