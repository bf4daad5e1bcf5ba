"""Defaults that the command line and the library share."""

SEED = 1
