"""Long-term memory for OpenClaw agents, on PostgreSQL."""
