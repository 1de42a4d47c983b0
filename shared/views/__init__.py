"""Read models: what the command line, the MCP tools and the web UI show."""
