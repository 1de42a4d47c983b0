"""What feeds the pipeline: the hook, the agent adapters and the importers."""
