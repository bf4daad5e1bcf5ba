"""Text as the embedding methods read it."""
