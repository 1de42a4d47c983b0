"""What feeds the pipeline: the hook, the agents' packages and the importers."""
