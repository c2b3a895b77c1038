"""Search by meaning: embeddings are made here, and ranked in SQL."""
