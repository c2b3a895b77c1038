"""What keeps memory working while the database, or every server, is out of reach."""
