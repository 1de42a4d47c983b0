"""The MCP server. Only `afterword mcp` imports `server`, since the SDK is slow to load."""
