"""The EVALB program, quirks and all."""
