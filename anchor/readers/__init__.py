"""Readers that turn OpenClaw's files and events into the input of Anchor's operations."""
