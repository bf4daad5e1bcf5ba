"""The lexicons that a user can choose."""
