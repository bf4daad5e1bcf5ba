"""Packed forests, which training and parsing both score."""
