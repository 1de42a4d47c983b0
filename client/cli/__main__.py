"""`python -m afterword.client.cli`: how agents start the MCP server, whatever their PATH."""

from . import main

if __name__ == "__main__":
    main()
