"""Scores and pictures of word vectors."""
