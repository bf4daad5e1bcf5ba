"""Split, EM, merge and smooth."""
