"""What the processes say to each other: one class for each request and reply, and the Redis keys."""
