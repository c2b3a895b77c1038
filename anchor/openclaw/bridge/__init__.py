"""The plugin's Python child, which serves a running gateway."""
