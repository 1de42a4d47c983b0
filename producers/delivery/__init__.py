"""Getting events to the pipeline: the spool, the publisher and the border before a shared Redis."""
