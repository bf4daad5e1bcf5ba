"""Training a span scorer, with torch."""
