"""Tools for developing Anchor. They are not shipped."""
