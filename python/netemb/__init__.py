"""Fast graph embeddings."""
