"""What a span scorer reads from words."""
