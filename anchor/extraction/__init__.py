"""Deriving memories from messages, behind the write."""
