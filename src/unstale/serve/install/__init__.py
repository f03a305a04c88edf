"""Connects a client to a project: its hook, its MCP entry, and the way by which the block reaches it."""
