"""The MCP server. What the corpus and the cache can answer is answered here; mining runs in a worker."""
