"""Train, load and score word vectors."""
