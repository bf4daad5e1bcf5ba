"""Bracket scoring: our own default, and the report of the EVALB program."""
