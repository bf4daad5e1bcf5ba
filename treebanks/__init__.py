"""Trees, words and corpora: read, normalise, write and score."""
