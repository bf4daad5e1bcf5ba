"""Writing parses."""
