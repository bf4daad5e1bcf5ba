"""Studies that link word vectors to parsing accuracy."""
