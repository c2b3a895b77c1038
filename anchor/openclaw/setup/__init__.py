"""Installing into OpenClaw, undoing that, and checking it. None of this runs in the gateway."""
