"""Ways in and out: exports, dumps, wiki folders and AnchorClaw's database."""
