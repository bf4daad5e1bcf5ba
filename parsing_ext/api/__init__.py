"""The parser as users call it."""
