"""The MCP server. Only `afterword mcp` imports it, since the SDK is slow to load."""
