"""Anchor over HTTP and MCP."""
