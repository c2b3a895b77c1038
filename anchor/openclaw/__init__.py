"""Anchor inside OpenClaw: the plugin, its Python side and its installation."""
